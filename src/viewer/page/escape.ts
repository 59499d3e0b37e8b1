import { printable } from '../../../platforms/printable.ts'

export const escapeHtml = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)
