/** Fills each `{{slot}}` of a template in one pass, so that a value is never taken for a slot. */
export function fill(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (slot, name: string) => {
    const value = values[name]
    if (value === undefined) throw new Error(`No value for ${slot}`)
    return value
  })
}
