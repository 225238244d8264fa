/** Stands in for `sharp` in the Node bundle: transformers.js imports it for images, and the lab reads only text. */
export default function sharp() {
  throw new Error('Yantra does not read images.');
}
