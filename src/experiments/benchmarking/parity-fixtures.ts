/** The test suite's tiny checkpoints and PyTorch's answers for them, about 2 MB. Import this only when it is needed. */
import { base64 } from '@scure/base';
import { blobFile, type ModelSource } from '../../model/source.ts';

const DATA_URLS = import.meta.glob<string>(
  [
    '../../../test/fixtures/models/{llama,qwen2,qwen3,gemma2,gemma3,gguf}/*',
    '!**/{tokenizer,tokenizer_config,blocks}.json',
  ],
  { query: '?url&inline', import: 'default', eager: true },
);

const NAMES = {
  llama: 'Llama',
  qwen2: 'Qwen2',
  qwen3: 'Qwen3',
  gemma2: 'Gemma 2',
  gemma3: 'Gemma 3',
  gguf: 'Quantised',
};

/** Each holds a checkpoint's files, and `answers.json`. */
export function parityFixtures(): ModelSource[] {
  return Object.entries(NAMES).map(([folder, id]) => ({
    id,
    files: Object.entries(DATA_URLS).flatMap(([path, url]) => {
      const [parent, name] = path.split('/').slice(-2);
      if (parent !== folder) return [];
      return blobFile(name, new Blob([Uint8Array.from(base64.decode(url.slice(url.indexOf(',') + 1)))]));
    }),
  }));
}
