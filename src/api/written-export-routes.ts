import * as z from 'zod';
import {
  exporterOf,
  exportStatusOf,
  exportStatusSchema,
  namedExportSchema,
  parseNamedExport,
  readExports,
  startExport,
} from './exports.js';
import { refuseIfBeingDeleted } from './removal.js';
import { crawlOf, type Route, readBody, route } from './route.js';

export const WRITTEN_EXPORT_ROUTES: Route[] = [
  route({
    name: 'startExport',
    method: 'post',
    path: '/crawls/{id}/exports',
    summary: 'Have the server write an export of an ended crawl, in place of any with its name',
    body: namedExportSchema,
    status: 202,
    reply: exportStatusSchema,
    async handle(call) {
      const crawl = await crawlOf(call);
      refuseIfBeingDeleted(crawl);
      return startExport(call.backend, crawl, parseNamedExport(await readBody(call.request)));
    },
  }),
  route({
    name: 'listExports',
    method: 'get',
    path: '/crawls/{id}/exports',
    summary: 'List the exports that the server has written, or is writing',
    reply: z.object({ exports: z.array(exportStatusSchema) }),
    async handle(call) {
      const { id } = await crawlOf(call);
      const folder = exporterOf(call.backend).locationOf(id);
      return { exports: (await readExports(call.backend, id)).map((row) => exportStatusOf(row, folder)) };
    },
  }),
];
