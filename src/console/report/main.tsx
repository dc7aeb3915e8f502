import { hydrate } from 'preact';
import { readEmbedded } from './embedded.js';
import { ReportPage } from './report-page.js';

hydrate(<ReportPage report={readEmbedded()} />, document.getElementById('report') as HTMLElement);
