interface ImportMeta {
  readonly env: { readonly DEV: boolean };
}

declare module '*?raw' {
  const text: string;
  export default text;
}

declare module 'launch-editor/get-args.js' {
  export default function argumentsFor(editor: string, file: string, line: number, column: number): (string | number)[];
}
