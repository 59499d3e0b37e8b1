import type { News } from './news.ts'

export type Progress = Extract<News, { kind: 'step' | 'done' }>

/** What the panel shows. It is the module's and not the conversation's, so it lasts through a clear. */
export const panel: { progress?: Progress; notices: string[] } = { notices: [] }
