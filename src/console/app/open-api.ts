import type { FieldSpec, Schema } from './fields.js';
import { type Resource, useResource } from './hooks.js';

interface Operation {
  parameters: { name: string; in: string; schema: Schema }[];
  requestBody?: { content: Record<string, { schema: Schema }> };
}

/** What a route takes in its query and its body, as the server itself describes it. */
export function useFieldsOf(method: string, path: string, presets: object): Resource<FieldSpec[]> {
  const openApi = useResource<{ paths: Record<string, Record<string, Operation>> }>('openapi.json');
  const operation = openApi.value?.paths[path]?.[method];
  const query = operation?.parameters.filter((parameter) => parameter.in === 'query') ?? [];
  const body = Object.entries(operation?.requestBody?.content['application/json']?.schema.properties ?? {});
  const inputs = [...query, ...body.map(([name, schema]) => ({ name, schema }))];
  const specs = inputs.map(({ name, schema }) => ({ name, schema, preset: Reflect.get(presets, name) }));
  return { ...openApi, value: openApi.value && specs };
}
