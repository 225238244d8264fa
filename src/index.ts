export { InputError } from './model/errors.ts';
