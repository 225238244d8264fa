/** A graph as the bytes of an ONNX file. The field numbers are onnx.proto's. */
import protobuf, { type Writer } from 'protobufjs/minimal.js';
import type { Attribute, ElementType, Graph, Node, TensorData } from './graph.ts';

const IR_VERSION = 11;
const OPSETS = { '': 23, 'com.microsoft': 1 };
const ELEMENT_TYPES = { float32: 1, int32: 6, int64: 7 };
const ATTRIBUTE_TYPES = { float: 1, integer: 2, text: 3, integers: 7 };

/** Encoded pieces, joined once at the end. A nested writer would move the weights again at each level. */
type Field = Uint8Array[];

const WIRE = { varint: 0, sized: 2, fixed32: 5 };

function tag(field: number, wire: number): Writer {
  return protobuf.Writer.create().uint32((field << 3) | wire);
}

function byteLength(pieces: readonly Uint8Array[]): number {
  return pieces.reduce((length, piece) => length + piece.length, 0);
}

function integer(field: number, value: number): Field {
  return [tag(field, WIRE.varint).int64(value).finish()];
}

function float(field: number, value: number): Field {
  return [tag(field, WIRE.fixed32).float(value).finish()];
}

function text(field: number, value: string): Field {
  return [tag(field, WIRE.sized).string(value).finish()];
}

function message(field: number, ...fields: Field[]): Field {
  const pieces = fields.flat();
  return [tag(field, WIRE.sized).uint32(byteLength(pieces)).finish(), ...pieces];
}

function bytes(field: number, data: TensorData): Field {
  return message(field, [new Uint8Array(data.buffer, data.byteOffset, data.byteLength)]);
}

export function elementType(data: TensorData): ElementType {
  if (data instanceof Float32Array) return 'float32';
  return data instanceof Int32Array ? 'int32' : 'int64';
}

function attributeFields(value: Attribute): Field[] {
  if (typeof value === 'number') return [integer(3, value), integer(20, ATTRIBUTE_TYPES.integer)];
  if (typeof value === 'string') return [text(4, value), integer(20, ATTRIBUTE_TYPES.text)];
  if ('float' in value) return [float(2, value.float), integer(20, ATTRIBUTE_TYPES.float)];
  return [...value.map((item) => integer(8, item)), integer(20, ATTRIBUTE_TYPES.integers)];
}

function nodeFields(node: Node): Field[] {
  return [
    ...node.inputs.map((value) => text(1, value.name)),
    ...node.outputs.map((value) => text(2, value.name)),
    text(4, node.type),
    ...Object.entries(node.attributes).map(([name, value]) => message(5, text(1, name), ...attributeFields(value))),
    text(7, node.domain),
  ];
}

function constantFields({ value, data, shape }: Graph['constants'][number]): Field[] {
  const sizes = shape.map((size) => integer(1, size));
  return [...sizes, integer(2, ELEMENT_TYPES[elementType(data)]), text(8, value.name), bytes(9, data)];
}

function portFields({ value, type }: Graph['inputs'][number]): Field[] {
  return [text(1, value.name), message(2, message(1, integer(1, ELEMENT_TYPES[type])))];
}

/** A protocol buffer stops at 2 GB, so larger weights need several graphs. */
export function encodeGraph(graph: Graph): Uint8Array {
  const model = [
    integer(1, IR_VERSION),
    ...Object.entries(OPSETS).map(([domain, version]) => message(8, text(1, domain), integer(2, version))),
    message(
      7,
      text(2, 'graph'),
      ...graph.nodes.map((node) => message(1, ...nodeFields(node))),
      ...graph.constants.map((constant) => message(5, ...constantFields(constant))),
      ...graph.inputs.map((input) => message(11, ...portFields(input))),
      ...graph.outputs.map((output) => message(12, ...portFields(output))),
    ),
  ].flat();
  const file = new Uint8Array(byteLength(model));
  let offset = 0;
  for (const piece of model) {
    file.set(piece, offset);
    offset += piece.length;
  }
  return file;
}
