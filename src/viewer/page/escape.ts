import { printable } from '../../shared/printable.ts'

export const escapeHtml = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)
