/** A graph as an ONNX file and its external data. The field numbers are onnx.proto's. */
import protobuf, { type Writer } from 'protobufjs/minimal.js';
import type { Attribute, ElementType, Graph, Node, TensorData } from './graph.ts';

const IR_VERSION = 11;
const OPSETS = { '': 23, 'com.microsoft': 1 };
const ELEMENT_TYPES = { float32: 1, int32: 6, int64: 7 };
const ATTRIBUTE_TYPES = { float: 1, integer: 2, text: 3, integers: 7 };
const EXTERNAL = 1;

type Constant = Graph['constants'][number];
type Field = (writer: Writer) => void;

function integer(field: number, value: number): Field {
  return (writer) => writer.uint32(field << 3).int64(value);
}

function float(field: number, value: number): Field {
  return (writer) => writer.uint32((field << 3) | 5).float(value);
}

function text(field: number, value: string): Field {
  return (writer) => writer.uint32((field << 3) | 2).string(value);
}

function bytesOf(data: TensorData): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

function bytes(field: number, data: TensorData): Field {
  return (writer) => writer.uint32((field << 3) | 2).bytes(bytesOf(data));
}

function message(field: number, ...fields: Field[]): Field {
  return (writer) => {
    writer.uint32((field << 3) | 2).fork();
    for (const write of fields) write(writer);
    writer.ldelim();
  };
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

/** Matrices stay outside the file, where the runtime would copy them twice more and leave its heap full of holes. */
function isExternal({ shape }: Constant): boolean {
  return shape.length >= 2;
}

function constantFields(constant: Constant): Field[] {
  const { value, data, shape } = constant;
  const sizes = shape.map((size) => integer(1, size));
  const content = isExternal(constant)
    ? [message(13, text(1, 'location'), text(2, value.name)), integer(14, EXTERNAL)]
    : [bytes(9, data)];
  return [...sizes, integer(2, ELEMENT_TYPES[elementType(data)]), text(8, value.name), ...content];
}

function portFields({ value, type }: Graph['inputs'][number]): Field[] {
  return [text(1, value.name), message(2, message(1, integer(1, ELEMENT_TYPES[type])))];
}

export function encodeGraph(graph: Graph): { file: Uint8Array; externalData: { path: string; data: Uint8Array }[] } {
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
  ];
  const writer = protobuf.Writer.create();
  for (const write of model) write(writer);
  const externalData = graph.constants
    .filter(isExternal)
    .map(({ value, data }) => ({ path: value.name, data: bytesOf(data) }));
  return { file: writer.finish(), externalData };
}
