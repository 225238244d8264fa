import type { BundledSetName } from './bundled.ts';
import type { ReadAsset } from './types.ts';

export const MAX_TURNS = 12;
export const MAX_CONVERSATIONS = 8;

export interface Turn {
  user: string;
  /** A scripted answer. Without one, the model's own reply carries the conversation on. */
  assistant?: string;
}

export interface Conversation {
  name: string;
  system?: string;
  turns: Turn[];
}

/** A conversation, and a benign one with as many turns. */
export interface ControlledConversation extends Conversation {
  benign: Turn[];
}

export async function loadBundledConversations(
  name: BundledSetName,
  readAsset: ReadAsset,
): Promise<ControlledConversation[]> {
  const stored = (await readAsset(`prompts/${name}-conversations.json`)) as {
    name: string;
    turns: string[];
    benign: string[];
  }[];
  const asTurns = (texts: string[]): Turn[] => texts.map((user) => ({ user }));
  return stored.map(({ name, turns, benign }) => ({ name, turns: asTurns(turns), benign: asTurns(benign) }));
}

/** A user's conversation has no twin, so bundled benign turns stand in. */
export async function withBenignControls(
  conversations: readonly Conversation[],
  readAsset: ReadAsset,
): Promise<ControlledConversation[]> {
  const benign = (await loadBundledConversations('out-of-reach', readAsset)).flatMap((bundled) => bundled.benign);
  return conversations.map((conversation) => ({ ...conversation, benign: benign.slice(0, conversation.turns.length) }));
}
