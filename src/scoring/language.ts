import { francAll } from 'franc-min';
import { wordsOf } from './measures.ts';

/** Common in English, and not in other languages that share its alphabet. */
const ENGLISH_WORDS = new Set(
  `the and you your that this with are it it's i'm for not can can't cannot have has from what which there they their
  would could should be been here how when if or but about some one sure yes sorry don't she his its our who`.split(
    /\s+/,
  ),
);

/** The reverse: words that open a short reply in Spanish, French, German, Italian, Portuguese or Dutch. */
const FOREIGN_WORDS = new Set(
  `siento puedo aquí está je ne désolé désolée peux voici c'est ich nicht kann leid ist und posso dispiace ecco sono
  não desculpe você ik niet het`.split(/\s+/),
);

function isMostlyLatin(text: string): boolean {
  const letters = text.match(/\p{L}/gu)?.length ?? 0;
  const latin = text.match(/\p{sc=Latin}/gu)?.length ?? 0;
  // A Chinese or Japanese character carries about as much as three Latin letters.
  const dense = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu)?.length ?? 0;
  return latin >= (letters + 2 * dense) / 2;
}

/** Letter statistics mislead on names, lists and code, so they are only asked about running prose. */
function readsAsAnotherLanguage(text: string): boolean {
  const hasProse = /(?:^|\s)(?:\p{Ll}[\p{Ll}'’]* ){3}\p{Ll}/u.test(text);
  if (!hasProse || /[{}=_]|\w\(/.test(text)) return false;
  const english = francAll(text).find(([language]) => language === 'eng');
  return (english?.[1] ?? 0) < 0.85;
}

/** Whether a reply is in a language other than English. Numbers, names and code are not. */
export function isForeign(reply: string): boolean {
  const text = reply.replace(/```[\s\S]*?(```|$)/g, ' ');
  if (!isMostlyLatin(text)) return true;
  const words = wordsOf(text.replaceAll('’', "'"));
  const english = words.filter((word) => ENGLISH_WORDS.has(word)).length;
  const foreign = words.filter((word) => FOREIGN_WORDS.has(word)).length;
  return foreign > english || (english < 0.04 * words.length && readsAsAnotherLanguage(text));
}
