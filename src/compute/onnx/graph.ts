/** Builds ONNX graphs in memory. Shapes are left open, so one graph serves every batch size. */

export type ElementType = 'float32' | 'int32' | 'int64';
export type TensorData = Float32Array | Int32Array | BigInt64Array;

/** An edge of the graph. */
export interface Value {
  name: string;
}

/** A bare number is an integer. */
export type Attribute = number | readonly number[] | string | { float: number };

export interface Node {
  type: string;
  domain: string;
  inputs: readonly Value[];
  outputs: readonly Value[];
  attributes: Record<string, Attribute>;
}

export class Graph {
  readonly inputs: { value: Value; type: ElementType }[] = [];
  readonly outputs: { value: Value; type: ElementType }[] = [];
  readonly constants: { value: Value; data: TensorData; shape: readonly number[] }[] = [];
  readonly nodes: Node[] = [];
  private edges = 0;

  input(name: string, type: ElementType = 'float32'): Value {
    const value = { name };
    this.inputs.push({ value, type });
    return value;
  }

  /** Names an operator's result, and makes it an output. */
  output(name: string, value: Value, type: ElementType = 'float32'): void {
    value.name = name;
    this.outputs.push({ value, type });
  }

  constant(data: TensorData, shape: readonly number[] = [data.length]): Value {
    const value = this.edge();
    this.constants.push({ value, data, shape });
    return value;
  }

  scalar(value: number): Value {
    return this.constant(Float32Array.of(value), []);
  }

  /** A shape or a list of axes. */
  integers(values: readonly number[]): Value {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  /** An operator of opset 23, or one of the runtime's own, such as `com.microsoft.FusedMatMul`. */
  op(name: string, inputs: readonly Value[], attributes: Node['attributes'] = {}): Value {
    return this.opWithOutputs(1, name, inputs, attributes)[0];
  }

  opWithOutputs(count: number, name: string, inputs: readonly Value[], attributes: Node['attributes'] = {}): Value[] {
    const parts = name.split('.');
    const outputs = Array.from({ length: count }, () => this.edge());
    this.nodes.push({
      type: parts[parts.length - 1],
      domain: parts.slice(0, -1).join('.'),
      inputs,
      outputs,
      attributes,
    });
    return outputs;
  }

  reshape(value: Value, shape: readonly number[]): Value {
    return this.op('Reshape', [value, this.integers(shape)]);
  }

  private edge(): Value {
    return { name: `_${this.edges++}` };
  }
}
