import { join } from 'node:path'
import { execa } from 'execa'
import type { Client } from '#shared/client'
import type { NewSession } from '#shared/session-options'
import { createRepository, type Sandbox } from '../sandbox'
import type { Script } from '../script'
import { accounts } from './accounts/project'
import { playScripts } from './player'
import { shop } from './shop/project'
import { warehouse } from './warehouse/project'

/** The last session made is the newest, which lists show first. */
const PROJECTS = [warehouse, accounts, shop]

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
