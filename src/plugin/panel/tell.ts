import type { EngineInterface } from 'claude-code'
import type { News } from './news.ts'

/** Shows the news on whatever the session draws on. It never rejects. */
export async function tell($: EngineInterface, news: News): Promise<void> {
  if (news.kind === 'attention') $.ui.log(news.text)
  if (news.kind === 'done') $.ui.log(`Handed off: ${news.file}`)
}
