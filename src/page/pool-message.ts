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

const handedOver = new WeakSet<Buffer>();

/** Says that the caller will not read a buffer again. It may then go to a thread with no copy, which leaves it empty. */
export function handOver(buffer: Buffer): void {
  if (buffer.length === buffer.buffer.byteLength) handedOver.add(buffer);
}

/** Whether a value that was sent to a thread can be sent again. */
export const isIntact = (value: object): boolean => !Object.values(value).some((field) => handedOver.has(field));

/** Sent as it is, a buffer would bring along all of the larger one that it is cut from, and arrive as a plain array. */
export function toParcel(value: object): Parcel {
  const fields: Record<string, unknown> = {};
  const buffers: Parcel['buffers'] = {};
  for (const [name, field] of Object.entries(value)) {
    if (!Buffer.isBuffer(field)) fields[name] = field;
    else buffers[name] = (handedOver.has(field) ? field : new Uint8Array(field)).buffer as ArrayBuffer;
  }
  return { fields, buffers };
}

export function fromParcel({ fields, buffers }: Parcel): object {
  for (const [name, bytes] of Object.entries(buffers)) Reflect.set(fields, name, Buffer.from(bytes));
  return fields;
}
