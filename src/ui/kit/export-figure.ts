/** Saves a figure with its key as one self-contained picture, in the light theme whatever the page shows. */
import { create, type Selection } from 'd3';
import { download } from './download.ts';

const MARGIN = 12;
const PNG_SCALE = 3;
const FONT = 'Inter, Helvetica, Arial, sans-serif';

/** Other programs read neither CSS variables nor `color-mix`, so each paint becomes the colour that it shows. */
function resolvePaints(root: Element): void {
  const pixel = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!pixel) return;
  for (const element of root.querySelectorAll('[fill], [stroke]')) {
    for (const paint of ['fill', 'stroke'] as const) {
      if (!/var\(|currentcolor/i.test(element.getAttribute(paint) ?? '')) continue;
      pixel.fillStyle = getComputedStyle(element)[paint];
      pixel.fillRect(0, 0, 1, 1);
      element.setAttribute(paint, `rgb(${pixel.getImageData(0, 0, 1, 1).data.slice(0, 3).join(',')})`);
    }
  }
}

/** Copies each drawing and each word of the key to where the page has laid it out. */
function compose(stage: HTMLElement, label: string): Selection<SVGSVGElement, undefined, null, undefined> {
  const frame = stage.getBoundingClientRect();
  const [width, height] = [Math.ceil(frame.width) + 2 * MARGIN, Math.ceil(frame.height) + 2 * MARGIN];
  const picture = create('svg').attr('width', width).attr('height', height).attr('viewBox', `0 0 ${width} ${height}`);
  picture.append('title').text(label);
  picture.append('rect').attr('width', width).attr('height', height).attr('fill', 'white');
  for (const part of stage.querySelectorAll('.legend span, .legend svg, .figure-plot > svg')) {
    const box = part.getBoundingClientRect();
    const { color, fontSize } = getComputedStyle(part);
    const placed = picture.append<Element>(
      () => (part.localName === 'svg' ? part.cloneNode(true) : create('svg:text').node()) as Element,
    );
    placed.attr('x', box.x - frame.x + MARGIN).attr('y', box.y - frame.y + MARGIN);
    placed.attr('font-family', FONT).attr('font-size', fontSize).attr('aria-hidden', null);
    if (part.localName === 'svg')
      placed.attr('width', box.width).attr('height', box.height).attr('overflow', 'visible');
    else placed.attr('dy', '1.1em').attr('fill', color).text(part.textContent);
  }
  return picture;
}

async function rasterise(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function saveFigure(
  graphic: HTMLElement,
  name: string,
  label: string,
  format: 'svg' | 'png',
): Promise<void> {
  const stage = graphic.cloneNode(true) as HTMLElement;
  stage.className = 'figure-stage';
  stage.style.width = `${graphic.clientWidth}px`;
  document.body.append(stage);
  resolvePaints(stage);
  const svg = new XMLSerializer().serializeToString(compose(stage, label).node() as Node);
  stage.remove();
  if (format === 'svg') download(`${name}.svg`, svg, 'image/svg+xml');
  else download(`${name}.png`, await rasterise(svg), 'image/png');
}
