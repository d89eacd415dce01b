import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { notice } from './api.ts';
import { Button } from './parts.tsx';
import { SharedValue, useShared } from './shared-value.ts';

const NOTICE_MS = 4000;
const ERROR_NOTICE_MS = 10_000;

interface Question {
  readonly title: string;
  readonly text: string;
  /** The text of the button that agrees. */
  readonly verb: string;
  readonly isDestructive?: boolean;
  /** Present if the answer is text. */
  readonly value?: string;
}

const question = new SharedValue<(Question & { answer(value: string | undefined): void }) | undefined>(
  undefined,
);

/** Resolves to what was typed, or to `undefined` if the operator declines. */
export function ask(asked: Question): Promise<string | undefined> {
  return new Promise((answer) => question.set({ ...asked, answer }));
}

export async function confirmed(asked: Question): Promise<boolean> {
  return (await ask(asked)) !== undefined;
}

/** The browser keeps the focus inside, closes it on Escape, and gives the focus back. */
function Modal(props: { style: string; label: string; onClose(): void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.setAttribute('closedby', 'any');
    element.showModal();
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} class={props.style} aria-label={props.label} onCancel={props.onClose}>
      {props.children}
    </dialog>
  );
}

export function Drawer(props: { title: string; onClose(): void; children: ComponentChildren }): VNode {
  return (
    <Modal style="drawer" label={props.title} onClose={props.onClose}>
      <header>
        <h2>{props.title}</h2>
        <Button icon="close" label="Close" onPress={props.onClose} />
      </header>
      <div class="stack">{props.children}</div>
    </Modal>
  );
}

export function Questions(): VNode | null {
  const asked = useShared(question);
  const field = useRef<HTMLInputElement>(null);
  if (!asked) return null;
  const answer = (value?: string): void => {
    question.set(undefined);
    asked.answer(value);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    answer(field.current?.value ?? '');
  };
  return (
    <Modal style="question" label={asked.title} onClose={() => answer()}>
      <form class="stack" onSubmit={submit}>
        <h2>{asked.title}</h2>
        <p>{asked.text}</p>
        {asked.value !== undefined && (
          <input ref={field} aria-label="New value" defaultValue={asked.value} required />
        )}
        <div class="row end">
          <Button onPress={() => answer()}>Cancel</Button>
          <button type="submit" class={`button primary ${asked.isDestructive ? 'danger' : ''}`}>
            {asked.verb}
          </button>
        </div>
      </form>
    </Modal>
  );
}

export function Notices(): VNode {
  const shown = useShared(notice);
  const toast = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = toast.current!;
    // Shown afresh, so that it is above any dialog.
    element.togglePopover(false);
    if (!shown) return undefined;
    element.togglePopover(true);
    const timer = setTimeout(() => notice.set(undefined), shown.isError ? ERROR_NOTICE_MS : NOTICE_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      <div ref={toast} popover="manual" class={shown?.isError ? 'toast bad' : 'toast'}>
        {shown?.text}
      </div>
    </div>
  );
}
