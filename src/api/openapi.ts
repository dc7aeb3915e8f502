import * as z from 'zod';
import { VERSION } from '../model/version.js';
import { PROBLEM_TYPE } from './problem.js';
import type { Route } from './route.js';
import { pageSchema, problemSchema, recordSchema, statusSchema } from './schemas.js';

const COMPONENTS = { Status: statusSchema, Record: recordSchema, Page: pageSchema, Problem: problemSchema };

function toJsonSchema(schema: z.ZodType): object {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

function contentOf(type: string, schema: z.ZodType): object {
  const [name] = Object.entries(COMPONENTS).find(([, component]) => component === schema) ?? [];
  return { [type]: { schema: name ? { $ref: `#/components/schemas/${name}` } : toJsonSchema(schema) } };
}

function parametersOf({ path, query, headers = {} }: Route): object[] {
  const text = { type: 'string' };
  return [
    ...(path.includes('{id}') ? [{ name: 'id', in: 'path', required: true, schema: text }] : []),
    ...Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, schema]) => ({
      name,
      in: 'query',
      required: !schema.safeParse(undefined).success,
      schema: toJsonSchema(schema),
    })),
    ...Object.entries(headers).map(([name, description]) => ({ name, in: 'header', description, schema: text })),
  ];
}

function operationOf(route: Route): object {
  const { name, method, summary, body, status = 200, reply } = route;
  const content = reply ? contentOf('application/json', reply) : { 'application/octet-stream': {} };
  return {
    operationId: name,
    summary,
    parameters: parametersOf(route),
    requestBody: body && { content: contentOf('application/json', body) },
    responses: {
      [status]: { description: status === 202 ? 'Accepted' : 'Done', content },
      303: method === 'get' ? { description: 'The reply is in S3. Get it from `Location`, unsigned.' } : undefined,
      default: { description: 'An RFC 9457 problem document', content: contentOf(PROBLEM_TYPE, problemSchema) },
    },
  };
}

export function openApiOf(routes: Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) paths[route.path] = { ...paths[route.path], [route.method]: operationOf(route) };
  const sigv4 = {
    type: 'apiKey',
    in: 'header',
    name: 'Authorization',
    description:
      'On AWS: Signature Version 4, for the service execute-api. `ripplecrawl serve` takes its token, if it has one.',
    'x-amazon-apigateway-authtype': 'awsSigv4',
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Ripplecrawl', version: VERSION },
    servers: [{ url: '.' }],
    security: [{ sigv4: [] }, { token: [] }, {}],
    paths,
    components: {
      schemas: Object.fromEntries(Object.entries(COMPONENTS).map(([name, schema]) => [name, toJsonSchema(schema)])),
      securitySchemes: { sigv4, token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
