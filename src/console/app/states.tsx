import type { ComponentChildren, VNode } from 'preact';
import type { ApiError } from './api.js';
import type { Resource } from './hooks.js';

// What a screen shows in place of its content, or above it.

export function Loading({ children = 'Loading…' }: { children?: ComponentChildren }): VNode {
  return (
    <p class="loading quiet" role="status">
      {children}
    </p>
  );
}

export function Problem({ error }: { error?: ApiError }): VNode | null {
  return error ? (
    <div class="notice bad" role="alert">
      <p class="lines">{error.message}</p>
    </div>
  ) : null;
}

/** For what is being read, and so is asked for again by itself. */
export function ReadProblem({ error, isStale }: { error?: ApiError; isStale?: boolean }): VNode {
  if (!error?.mayPass) return <Problem error={error} />;
  return (
    <div class="notice warn" role="alert">
      <p>
        <b>Cut off.</b> {error.message} {isStale && 'What you see may be out of date. '}Trying again…
      </p>
    </div>
  );
}

export function Loaded<T>(props: { resource: Resource<T>; children(value: T): ComponentChildren }): VNode {
  const { value, error } = props.resource;
  return (
    <>
      <ReadProblem error={error} isStale={value !== undefined} />
      {value === undefined ? !error && <Loading /> : props.children(value)}
    </>
  );
}
