/** Reads a JSON file under public/, from wherever the page is hosted. */
export async function readAsset(path: string): Promise<unknown> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`Cannot load ${path}: the server answered ${response.status}.`);
  return response.json();
}
