// The git repository from which a `server` export has machines clone a plugin.

/** A URL that git clones, or its `user@host:path` form. */
const GIT_URL = /^(?:(?:https?|ssh|file):\/\/|\w[\w.-]*@[\w.-]+:)[^\s\p{C}]+$/u
/** After the user's name, or in its place, as GitHub and GitLab take an access token. */
const PASSWORD = /^(?:\w+:\/\/[^/@]*:[^/]*|https?:\/\/(?:gh[a-z]_|github_pat_|glpat-|\w{32})[^/]*)@/
const REF = /^(?!.*(?:\.\.|\/[./]|\.lock(?:\/|$)))\w(?:[\w./+-]{0,198}[\w+-])?$/

// Each fault is the end of a sentence that starts with the flag or the key.

export function urlFault(url: string): string | undefined {
  if (PASSWORD.test(url)) return 'holds a password or a token, which every user would get. Leave it out.'
  if (!GIT_URL.test(url)) return 'must be a git URL, such as https://HOST/PATH.git or git@HOST:PATH.git.'
  return url.includes('#') ? 'holds a "#". Give the branch or tag as the ref.' : undefined
}

export const refFault = (ref: string): string | undefined =>
  REF.test(ref) ? undefined : 'must name a branch or a tag, such as stable or v1.2.'
