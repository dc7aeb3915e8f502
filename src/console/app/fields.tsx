import type { VNode } from 'preact';
import { capitalized } from '../parts/text.js';
import { ApiError } from './api.js';

// A form's fields, made from JSON Schemas. A new option thus shows up here with no further code.

export interface Schema {
  type?: string;
  description?: string;
  enum?: string[];
  minimum?: number;
  items?: Schema;
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
}

export interface FieldSpec {
  name: string;
  schema: Schema;
  /** What holds if the field is left alone. */
  preset?: unknown;
}

type Kind = 'toggle' | 'number' | 'choice' | 'choices' | 'lines' | 'pairs' | 'json' | 'text' | 'long-text';

const WORDS: Record<string, string> = { ms: '(ms)', ca: 'certificate authorities', robots: 'robots.txt', url: 'URL' };

const HINTS: Partial<Record<Kind, string>> = {
  lines: 'One on each line.',
  pairs: 'One “name: value” on each line.',
  json: 'As JSON.',
};

function kindOf({ name, schema }: FieldSpec): Kind {
  const { type, items, enum: choices } = schema.anyOf?.[0] ?? schema;
  if (type === 'boolean') return 'toggle';
  if (choices) return 'choice';
  if (type === 'integer' || type === 'number') return 'number';
  if (type === 'object') return 'pairs';
  if (type !== 'array') return name === 'ca' ? 'long-text' : 'text';
  return items?.enum ? 'choices' : (items?.anyOf?.[0] ?? items)?.type === 'string' ? 'lines' : 'json';
}

/** `maxPages` is `Max pages`. */
function labelOf(name: string): string {
  const words = name.split(/(?=[A-Z])/).map((word) => WORDS[word.toLowerCase()] ?? word.toLowerCase());
  return capitalized(words.join(' '));
}

/** A control's name hides the form's own property of that name, and one option is called `remove`. */
const controlName = ({ name }: FieldSpec): string => `field-${name}`;

function Control({ spec, describedBy }: { spec: FieldSpec; describedBy: string }): VNode {
  const { schema, preset } = spec;
  const shared = { name: controlName(spec), 'aria-describedby': describedBy };
  const placeholder = typeof preset === 'object' ? undefined : preset?.toString();
  switch (kindOf(spec)) {
    case 'toggle':
      return <input {...shared} type="checkbox" defaultChecked={Boolean(preset)} />;
    case 'number':
      return <input {...shared} type="number" min={schema.minimum} placeholder={placeholder} />;
    case 'text':
      return <input {...shared} type="text" placeholder={placeholder} autocomplete="off" />;
    case 'choice':
      return (
        <select {...shared}>
          <option value="">{placeholder}</option>
          {schema.enum?.map((choice) => choice !== preset && <option key={choice}>{choice}</option>)}
        </select>
      );
    default:
      return <textarea {...shared} rows={2} spellcheck={false} />;
  }
}

function Field({ spec }: { spec: FieldSpec }): VNode {
  const { name, schema } = spec;
  const kind = kindOf(spec);
  const hint = (
    <small id={`${name}-hint`} class="quiet">
      {schema.description?.replace(/\.?$/, '.')} {HINTS[kind]}
    </small>
  );
  if (kind === 'choices') {
    return (
      <fieldset>
        <legend>{labelOf(name)}</legend>
        <div class="buttons">
          {schema.items?.enum?.map((choice) => (
            <label key={choice} class="toggle">
              <input type="checkbox" name={controlName(spec)} value={choice} /> {choice}
            </label>
          ))}
        </div>
        {hint}
      </fieldset>
    );
  }
  return (
    <div>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: Control is one. */}
      <label class={kind === 'toggle' ? 'toggle' : 'field'}>
        {labelOf(name)}
        <Control spec={spec} describedBy={`${name}-hint`} />
      </label>
      {hint}
    </div>
  );
}

export const Fields = ({ specs }: { specs: FieldSpec[] }): VNode => (
  <div class="fields">
    {specs.map((spec) => (
      <Field key={spec.name} spec={spec} />
    ))}
  </div>
);

function parse(spec: FieldSpec, text: string): unknown {
  const lines = text.split(/\s*\n\s*/);
  function wrong(): never {
    throw new ApiError(`${labelOf(spec.name)} cannot be read. ${HINTS[kindOf(spec)]}`, 400);
  }
  switch (kindOf(spec)) {
    case 'number':
      return Number(text);
    case 'lines':
      return lines;
    case 'pairs':
      return Object.fromEntries(lines.map((line) => /^(.+?)\s*[:=]\s*(.*)$/.exec(line)?.slice(1) ?? wrong()));
    case 'json':
      try {
        return JSON.parse(text);
      } catch {
        return wrong();
      }
    default:
      return text;
  }
}

/** Only what the user has filled in or changed, so that the rest keeps the server's defaults. */
export function readFields(form: HTMLFormElement, specs: FieldSpec[]): Record<string, unknown> {
  const data = new FormData(form);
  function valueIn(spec: FieldSpec): unknown {
    const [name, preset] = [controlName(spec), spec.preset];
    if (kindOf(spec) === 'toggle') return data.has(name) === Boolean(preset) ? undefined : data.has(name);
    if (kindOf(spec) === 'choices') return data.has(name) ? data.getAll(name) : undefined;
    const text = String(data.get(name) ?? '').trim();
    return text ? parse(spec, text) : undefined;
  }
  return Object.fromEntries(specs.map((spec) => [spec.name, valueIn(spec)]).filter(([, value]) => value !== undefined));
}
