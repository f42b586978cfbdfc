// The text of a file that the user chose.

/** @type {(file: File, mostBytes: number) => Promise<string>} it is UTF-8, unless it starts with a mark of UTF-16 */
export async function textOf(file, mostBytes) {
  if (file.size > mostBytes) throw new Error(`${file.name} has ${file.size} bytes; the limit here is ${mostBytes}.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const mark = bytes[0] * 256 + bytes[1];
  return new TextDecoder({ 65534: "utf-16le", 65279: "utf-16be" }[mark] ?? "utf-8").decode(bytes);
}
