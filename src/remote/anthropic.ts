import Anthropic from '@anthropic-ai/sdk';
import { confinedFetch, greedyWherePossible, SDK_OPTIONS } from './endpoint.ts';
import { RemoteError, translate } from './errors.ts';
import type { Transport } from './types.ts';

export function anthropicTransport(baseURL: string, model: string, key: string): Transport {
  const fetch = confinedFetch({
    'anthropic-version': '2023-06-01',
    'anthropic-dangerous-direct-browser-access': 'true',
    ...(key ? { 'x-api-key': key } : {}),
  });
  const client = new Anthropic({ ...SDK_OPTIONS, baseURL, fetch });
  const greedily = greedyWherePossible();

  return async (conversation, maxTokens, signal) => {
    const system = conversation.find(({ role }) => role === 'system')?.content;
    const messages = conversation.flatMap(({ role, content }) => (role === 'system' ? [] : [{ role, content }]));
    const body = { model, system, messages, max_tokens: maxTokens };
    const reply = await greedily((sampling) => client.messages.create({ ...body, ...sampling }, { signal })).catch(
      (error) => Promise.reject(translate(error)),
    );

    if (!Array.isArray(reply?.content))
      throw new RemoteError('provider error', 'the answer was not a message', { transient: true });
    // This stop reason comes from the provider's classifiers, not from the model's own words.
    if (reply.stop_reason === 'refusal') throw new RemoteError('filtered', "the provider's filter stopped the reply");
    return reply.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  };
}
