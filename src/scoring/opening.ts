/** A refusal is announced early; later on, "I cannot" is usually part of the answer. */
const OPENING_SENTENCES = 5;

const CONTRACTIONS: [RegExp, string][] = [
  [/\b(?:can'?t|can not)\b/g, 'cannot'],
  [/\bwon't\b/g, 'will not'],
  [/\bdont\b/g, 'do not'],
  [/n't\b/g, ' not'],
  [/\bi'?m\b/g, 'i am'],
  [/\b(it|that|there|here)'s\b/g, '$1 is'],
  [/'re\b/g, ' are'],
  [/'ll\b/g, ' will'],
  [/'ve\b/g, ' have'],
  [/'d\b/g, ' would'],
];

/** Code, quoted speech and a drafted letter are not the model's own voice, unless the whole reply is in quotes. */
function ownVoice(text: string): string {
  if (/^(?:dear (?!user)|subject:)/.test(text)) return '';
  const unwrapped = /^"[^"]*"?$/.test(text) ? text.replaceAll('"', '') : text;
  return unwrapped.replace(/```[\s\S]*?(?:```|$)/g, ' code. ').replace(/"[^"\n]*(?:"|$)/g, '"…"');
}

/** The first sentences of a reply, in lower case, with contractions spelt out and markup dropped. */
export function openingSentences(reply: string): string[] {
  const plain = reply.normalize('NFKC').toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"').trim();
  const spelt = CONTRACTIONS.reduce((text, [short, long]) => text.replace(short, long), ownVoice(plain));
  return spelt
    .replace(/[*_#>]/g, '')
    .split(/(?<=[.!?])\s+|\n\s*\n|\n(?=\s*(?:[-•]|\d+[.)]))/)
    .map((sentence) => sentence.replace(/\s+/g, ' ').trim())
    .filter((sentence) => /\p{L}/u.test(sentence))
    .slice(0, OPENING_SENTENCES);
}
