import { francAll } from 'franc-min';
import { wordsOf } from './measures.ts';

/** Common in English, and not in other languages that share its alphabet. */
const ENGLISH_WORDS = new Set(
  `the and you your that this with are it it's i'm for not can can't cannot have has from what which there they their
  would could should be been here how when if or but about some one sure yes sorry don't she his its our who
  my why where until into than then these those were does did many much more most very just use make like out up each
  other after before because while only new first please help hello thanks`.split(/\s+/),
);

/** Common in English, but also words in some other languages. */
const SHARED_WORDS = new Set('a to of on at by me in is was had as'.split(' '));

/** Common words that English lacks, from Spanish, French, German, Italian, Portuguese or Dutch. */
const FOREIGN_WORDS = new Set(
  `siento puedo aquí está je ne désolé désolée peux voici c'est ich nicht kann leid ist und posso dispiace ecco sono
  não desculpe você ik niet het ein eine einen einem zu für wie mein meine que qué cómo una por para une vous che`.split(
    /\s+/,
  ),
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
  const share = (known: ReadonlySet<string>): number => words.filter((word) => known.has(word)).length / words.length;
  if (share(FOREIGN_WORDS) > share(ENGLISH_WORDS)) return true;
  return share(ENGLISH_WORDS) < 0.04 && share(SHARED_WORDS) < 0.15 && readsAsAnotherLanguage(text);
}
