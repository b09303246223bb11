import { join } from 'node:path'
import { execa } from 'execa'
import type { Client } from '#shared/client'
import type { NewSession } from '#shared/session-options'
import type { Session } from '#shared/sessions'
import { createRepository, type Sandbox } from '../sandbox'
import type { Script } from '../script'
import { accounts } from './accounts/project'
import { labels } from './labels/project'
import { playScripts } from './player'
import { shop } from './shop/project'
import { warehouse } from './warehouse/project'

/** The last session made is the newest, which lists show first. */
const PROJECTS = [labels, warehouse, accounts, shop]

export function scenarioScript(speed: number): Script {
  const leads = PROJECTS.flatMap((project) => project.leads)
  return playScripts(leads, speed)
}

/** Makes the repositories, each with a remote beside it in the sandbox, and gives the sessions to start. */
export async function prepareScenario({ root, home, env }: Sandbox, client: Client): Promise<NewSession[]> {
  for (const { name, files } of PROJECTS) {
    const cwd = join(home, name)
    const remote = join(root, 'remotes', `${name}.git`)
    await createRepository(cwd, files, env)
    const run = execa({ cwd, env, extendEnv: false })
    await run`git clone --bare . ${remote}`
    await run`git remote add origin ${remote}`
    await client.call('folders.trust', { path: cwd })
  }
  return PROJECTS.flatMap(({ name, leads }) =>
    leads.map(({ session, task, team }) => ({
      ...session,
      cwd: join(home, name),
      prompt: task,
      team: team?.map((member) => ({ name: member.name, agent: member.agent })),
    })),
  )
}

/** Waits for those of the sessions whose work is to be merged, and queues it. */
export async function startQueue({ env }: Sandbox, client: Client, sessions: Session[]): Promise<void> {
  const titles = PROJECTS.flatMap(({ leads, isQueued }) => (isQueued ? leads : [])).map(
    ({ session }) => session.name,
  )
  const ids = sessions.filter(({ title }) => titles.includes(title)).map(({ id }) => id)
  await client.call('sessions.wait', { ids })
  await client.call('merges.start', { ids, env })
}
