/** The build inlines Markdown files as strings. */
declare module '*.md' {
  const text: string;
  export default text;
}
