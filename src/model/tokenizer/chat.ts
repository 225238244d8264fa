import { sum } from 'd3';
import QuickLru from 'quick-lru';
import { InputError } from '../../base/errors.ts';
import { CONTEXT_LIMIT, checkCount } from '../../base/limits.ts';
import type { TokenizerParts } from '../parts.ts';
import type { ChatTokenizer, Message } from '../types.ts';
import { ChatTemplate } from './template.ts';
import { Vocabulary } from './vocabulary.ts';

/** An experiment asks for each prompt dozens of times. The tokens of short conversations are kept. */
const KEPT = { conversations: 2048, characters: 4096 };

export class ModelTokenizer implements ChatTokenizer {
  private knownVocabulary?: Vocabulary;
  private knownTemplate?: ChatTemplate;
  private suppliesBos: boolean;
  private eos?: string;
  private readonly chats = new QuickLru<string, number[]>({ maxSize: KEPT.conversations });

  /** `model` is for messages. */
  constructor(
    private model: string,
    { definition, template, specialTokens, suppliesBos }: TokenizerParts,
  ) {
    if (definition) this.knownVocabulary = new Vocabulary(definition, template);
    if (template?.trim()) this.knownTemplate = new ChatTemplate(template, specialTokens);
    this.suppliesBos = suppliesBos;
    this.eos = specialTokens.eos_token;
  }

  chat(messages: readonly Message[]): number[] {
    checkCount('A conversation', messages.length, CONTEXT_LIMIT, 'messages');
    this.checkLength(sum(messages, ({ content }) => content.length));
    const key = JSON.stringify(messages);
    const tokens = this.chats.get(key) ?? this.encodeChat(messages);
    if (key.length <= KEPT.characters) this.chats.set(key, tokens);
    return [...tokens];
  }

  encode(text: string): number[] {
    return this.vocabulary.encode(this.vocabulary.shield(text));
  }

  document(text: string): number[] {
    return this.withBos(this.encode(text));
  }

  decode(tokens: readonly number[]): string {
    const { vocabulary } = this;
    return vocabulary.decode(tokens.filter((token) => !vocabulary.isSpecial(token)));
  }

  piece(token: number): string {
    return this.vocabulary.decode([token]);
  }

  defaultSystem(): string {
    return this.knownTemplate?.defaultSystem() ?? '';
  }

  closesThinking(): boolean {
    return this.knownTemplate?.opensThinking() ?? false;
  }

  isPlain(): boolean {
    return !this.knownTemplate;
  }

  /** The control token with which the template closes a reply or, failing that, the tokenizer's EOS. */
  endOfTurn(): number | undefined {
    const vocabulary = this.knownVocabulary;
    if (!vocabulary) return undefined;
    const [closing] = vocabulary.encode(this.knownTemplate?.afterReply().trim() ?? '');
    return vocabulary.isControl(closing) ? closing : vocabulary.idOf(this.eos ?? '');
  }

  private encodeChat(messages: readonly Message[]): number[] {
    const { vocabulary, knownTemplate: template } = this;
    if (!template) return this.document(messages.flatMap(({ content }) => content || []).join('\n\n'));
    const text = template.render(messages.map(({ role, content }) => ({ role, content: vocabulary.shield(content) })));
    this.checkLength(text.length);
    const tokens = vocabulary.encode(text);
    return this.suppliesBos ? this.withBos(tokens) : tokens;
  }

  /** Counting the tokens of a longer text would take many seconds, only for the engine to refuse it. */
  private checkLength(characters: number): void {
    if (characters > CONTEXT_LIMIT * this.vocabulary.longestToken)
      throw new InputError(
        `A prompt of ${characters} characters is over the context limit of ${CONTEXT_LIMIT} tokens.`,
      );
  }

  private withBos(tokens: number[]): number[] {
    const { bos } = this.vocabulary;
    return bos === undefined || tokens[0] === bos ? tokens : [bos, ...tokens];
  }

  private get vocabulary(): Vocabulary {
    if (this.knownVocabulary) return this.knownVocabulary;
    throw new InputError(`${this.model} has no tokenizer (tokenizer.json), so it takes token ids but not text.`);
  }
}
