/** Reads a form's fields from an experiment's schema. */
import { z } from 'zod';
import { EXPERIMENTS } from '../../experiments/registry.ts';

export interface ParamField {
  name: string;
  title: string;
  description?: string;
  widget?: string;
  /** With its default and its bounds. */
  schema: z.ZodType;
  /** Inside any default or null. */
  core: z.ZodType;
}

function layersOf(schema: z.ZodType): z.ZodType[] {
  const wraps = schema instanceof z.ZodDefault || schema instanceof z.ZodNullable || schema instanceof z.ZodOptional;
  return wraps ? [schema, ...layersOf(schema.unwrap() as z.ZodType)] : [schema];
}

/** The parameters that get a control. */
export function fieldsOf(kind: string): ParamField[] {
  const params = EXPERIMENTS.get(kind)?.params;
  if (!(params instanceof z.ZodObject)) return [];
  const fields = Object.entries<z.ZodType>(params.shape).map(([name, schema]): ParamField => {
    const layers = layersOf(schema);
    const meta = Object.assign({}, ...layers.toReversed().map((layer) => layer.meta()));
    return { title: name, ...meta, name, schema, core: layers[layers.length - 1] };
  });
  return fields.filter(({ widget }) => widget !== 'none');
}

/** How a value is typed into a text field. */
export interface Notation {
  write(value: unknown): string;
  /** May throw, or give a value that the schema refuses. */
  read(text: string): unknown;
  rows?: number;
  narrow?: boolean;
}

function readNumber(text: string): number {
  const value = Number(text.replace('−', '-'));
  if (text.trim() === '' || Number.isNaN(value))
    throw new Error(`“${text}” is not a number. Write decimals with a point.`);
  return value;
}

export function notationOf({ core, widget }: ParamField): Notation {
  const element = core instanceof z.ZodArray ? core.element : undefined;
  if (core instanceof z.ZodNumber) return { write: String, read: readNumber, narrow: true };
  if (core instanceof z.ZodString) return { write: String, read: String, rows: widget === 'text' ? 4 : undefined };
  if (element instanceof z.ZodNumber)
    return {
      write: (value) => (value as number[]).join(', '),
      // A comma between two digits may be a decimal one, so it separates nothing.
      read: (text) =>
        text
          .split(/,?\s+|;|,(?!\d)|(?<=\.\d+),|,(?=\d+\.)/)
          .filter(Boolean)
          .map(readNumber),
    };
  if (element instanceof z.ZodString)
    return {
      write: (value) => (value as string[]).join('\n'),
      read: (text) =>
        text
          .split('\n')
          .map((line) => line.trim())
          .filter(Boolean),
      rows: 4,
    };
  return { write: (value) => JSON.stringify(value), read: JSON.parse, rows: 3 };
}
