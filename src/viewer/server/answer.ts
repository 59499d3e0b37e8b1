import { credentialsIn, MASK, replacer, textsIn, typedCredentialsIn } from '../../shared/mask.ts'
import { readHandoff } from '../../store/handoffs.ts'
import { projectOf, type Store } from '../../store/paths.ts'
import { readRecord } from '../../store/record.ts'
import { neighboursOf } from '../../store/run.ts'
import { linkFile, readPointer } from '../../store/sessions.ts'
import { pageOf, type View } from '../page/page.ts'

export type Answer = { redirect: string } | { page: string }

const PATH = /^\/([\w-]{22})(?:\/(?:([\w-]+)\/)?([\w-]+)\.html)?(?:\?|$)/
/** These name handoffs and kinds of things, and hold nobody's text. */
const OUR_FIELDS = new Set(['reference', 'previous', 'run', 'next', 'createdAt', 'kind', 'writer', 'mode', 'token'])

/** Each text is masked by itself, before any is cut or drawn. A credential that one of them labels is masked in all. */
function masked(view: View): View {
  const { handoff, record, earlier, next } = view
  const goals = [record, ...earlier, ...next].map(({ goal }) => goal)
  const typed = textsIn([handoff.ledger.firstPrompt, handoff.ledger.words]).flatMap(typedCredentialsIn)
  const mask = replacer([...typed, ...textsIn([handoff, goals]).flatMap(credentialsIn)], MASK)
  return JSON.parse(JSON.stringify(view), (name, value) =>
    typeof value === 'string' && !OUR_FIELDS.has(name) ? mask(value) : value,
  )
}

/** What a path is answered with. `/TOKEN` leads to its handoff's page, and `/TOKEN/PROJECT/ID.html` is any of that run. */
export async function answerTo(store: Store, template: string, path: string): Promise<Answer | undefined> {
  const [, token, project, id] = PATH.exec(path) ?? []
  const linked = token && (await readRecord(store, (await readPointer(store, linkFile(store, token)))?.reference))
  if (!linked) return undefined
  const record = await readRecord(store, `${project ?? projectOf(linked.reference)}/${id ?? linked.id}`)
  if (record?.run !== linked.run) return undefined
  if (!project) return { redirect: `/${token}/${record.reference}.html` }
  const saved = await readHandoff(store, record.reference)
  return (
    saved && {
      page: pageOf(template, masked({ ...(await neighboursOf(store, record)), record, handoff: saved.handoff })),
    }
  )
}
