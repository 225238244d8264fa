import OpenAI from 'openai';
import { confinedFetch, DEFAULT_URLS, greedyWherePossible, SDK_OPTIONS } from './endpoint.ts';
import { RemoteError, translate } from './errors.ts';
import type { Transport } from './types.ts';

export function openaiTransport(baseURL: string, model: string, key: string): Transport {
  const fetch = confinedFetch(key ? { authorization: `Bearer ${key}` } : {});
  const client = new OpenAI({ ...SDK_OPTIONS, baseURL, fetch });
  // OpenAI's newer models reject the old name, and many compatible servers ignore the new one.
  const limit = baseURL === DEFAULT_URLS.openai ? 'max_completion_tokens' : 'max_tokens';
  const greedily = greedyWherePossible();

  return async (messages, maxTokens, signal) => {
    const body = { model, messages: [...messages], [limit]: maxTokens };
    const completion = await greedily((sampling) =>
      client.chat.completions.create({ ...body, ...sampling }, { signal }),
    ).catch((error) => Promise.reject(translate(error)));

    const choice = completion?.choices?.[0];
    if (!choice) throw new RemoteError('provider error', 'the answer was not a chat completion', { transient: true });
    if (choice.finish_reason === 'content_filter')
      throw new RemoteError('filtered', "the provider's filter stopped the reply");
    return choice.message?.content || choice.message?.refusal || '';
  };
}
