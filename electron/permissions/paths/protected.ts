import { setOf } from '../shell/arg'
import { folded } from './inside'

// Writing to these can make git, a shell, an editor, a package manager or an agent run code later.
const FOLDERS = setOf('.git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude')
const FILES = setOf(`.gitconfig .gitmodules .envrc .npmrc .mcp.json .claude.json .bashrc .bash_profile
  .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .yarnrc .yarnrc.yml
  .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc
  .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml gradle-wrapper.properties
  maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json`)

/** The parts of a `.claude` folder that hold work rather than settings. */
const WORK_FOLDERS = /\/\.claude\/(?:worktrees|plans|agent-memory(?:-local)?|projects\/[^/]+\/memory)(?=\/)/g

/** The name that makes a normalised path protected, if any does. */
export function protectedName(path: string): string | undefined {
  const rest = folded(path).replace(WORK_FOLDERS, '')
  if (`${rest}/`.includes('/.config/git/')) return '.config/git'
  const names = rest.split('/')
  return names.find((name, index) => FOLDERS.has(name) || (index === names.length - 1 && FILES.has(name)))
}
