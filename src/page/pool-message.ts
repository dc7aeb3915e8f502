/** What the pool sends to a thread. */
export interface TaskCall {
  name: string;
  input: Parcel;
}

/** What a thread sends back: first that it is ready, and then one answer for each call, in order. */
export type TaskAnswer = 'ready' | { output: Parcel } | { error: unknown };

/** A task's input or output, on its way to another thread. */
export interface Parcel {
  fields: object;
  /** The fields that were buffers. They are moved, and not copied a second time. */
  buffers: Record<string, ArrayBuffer>;
}

/** Sent as it is, a buffer would bring along all of the larger one that it is cut from, and arrive as a plain array. */
export function toParcel(value: object): Parcel {
  const fields: Record<string, unknown> = {};
  const buffers: Parcel['buffers'] = {};
  for (const [name, field] of Object.entries(value)) {
    if (!Buffer.isBuffer(field)) fields[name] = field;
    else buffers[name] = new Uint8Array(field).buffer;
  }
  return { fields, buffers };
}

export function fromParcel({ fields, buffers }: Parcel): object {
  for (const [name, bytes] of Object.entries(buffers)) Reflect.set(fields, name, Buffer.from(bytes));
  return fields;
}
