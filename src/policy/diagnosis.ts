import type { Host } from '../../platforms/platform.ts'
import type { PluginSpec } from '../product/plugin.ts'
import type { Problem } from '../shared/problem.ts'
import type { Settings } from './settings.ts'

export type SetupScope = 'auto' | 'user' | 'managed'
export type Route = 'user' | 'managed' | 'sudo' | 'admin'

/** One file, profile or registry value that was read. */
export interface Layer {
  /** A path or a registry key. */
  place: string
  settings: Settings
}

/** `windows-files` is the managed folder of Windows as WSL sees it; `user-registry` is HKCU. */
export type SourceKind = 'server' | 'profile' | 'registry' | 'windows-files' | 'files' | 'user-registry'

export interface Source {
  kind: SourceKind
  /** For a sentence: `the server-managed settings`, `the managed files in /etc/claude-code`. */
  name: string
  /** In the order in which they are merged. */
  layers: Layer[]
  /** The layers merged, with key aliases resolved. */
  settings: Settings
}

export interface BadFile {
  place: string
  /** The end of a sentence that starts with the file: `has a comment`. */
  fault: string
  line?: number
  /** The client passes over such a file as long as another one gives it a policy. */
  isPassedOver?: true
}

/** Something that keeps the plugin from loading, and that Carryover will not change. */
export interface Blocker extends Problem {
  key: string
  /** The file, profile or registry key that sets it. */
  place: string
  /** What the fix adds, as data: `{ strictKnownMarketplaces: [ourSource] }`. */
  entry?: Settings
}

export interface Login {
  /**
   * `organization` is Team or Enterprise; `personal` is Pro or Max; `key` is an API key, a token or a cloud provider.
   * `unknown-plan` is a claude.ai login whose plan is not told; `unknown` means that the client was not or could not
   * be asked.
   */
  kind: 'organization' | 'personal' | 'key' | 'none' | 'unknown-plan' | 'unknown'
  /** For a sentence: `a Team login`. It never names the account. */
  name: string
  /** False where the client fetches no server-managed settings for this login, and ignores any that it has cached. */
  getsServerPolicy: boolean
}

export type Client =
  | { state: 'supported' | 'too-old'; version: string; command: string }
  | { state: 'unknown'; command?: string }
  | { state: 'missing' }

export interface Guard {
  state: 'seated' | 'unseated' | 'unknown'
  /** A whole sentence. */
  why: string
}

/** What the machine shows, whatever is to be installed. */
export interface Findings {
  host: Host
  client: Client
  login: Login
  /** Every source that has a policy key, highest rank first. */
  sources: Source[]
  winner?: Source
  /** Those that the winner silences. */
  hidden: Source[]
  /** Whether the highest source asks for the lower ones to be merged in. */
  merges: boolean
  /** The policy in force: the winner's, or several merged where it asks for that. */
  policy: Settings
  /** The layers behind `policy`, lowest precedence first. */
  layers: Layer[]
  /** `unused`: no server-managed settings apply to this login. `missing`: they can, and so are unknown. */
  serverCache: 'found' | 'missing' | 'unused'
  /** The sound files of the managed folder in load order, those without keys too. */
  managedFiles: Layer[]
  /** The names in `managed-settings.d` that Claude Code loads, sound or not. */
  dropIns: string[]
  hasManagedMcp: boolean
  /** Managed files that stop Claude Code for every user. */
  broken: BadFile[]
  /** Managed files and folders that this user, or under root any ordinary user, may not read. */
  unreadable: BadFile[]
  /** Profiles and registry keys that could not be looked at. */
  unseen: BadFile[]
  /** The user's `settings.json`; its settings are empty when it is missing or has a fault. */
  userSettings: Layer & { fault?: BadFile }
  /** Where the policy in force names a `policyHelper`, whose output replaces it and is unknown. */
  helperPlace?: string
  guard: Guard
  /** Whole sentences on what could not be found out. Show them: none gets the benefit of the doubt silently. */
  unknowns: string[]
}

export interface Routing {
  route: Route
  /** A whole sentence. */
  why: string
  /** Whether an `admin` route is for the organization's console or MDM, or for a local file that Windows guards. */
  isOrganization: boolean
  /** Whether the policy in force already gives the plugin its hooks, so that there is nothing to ask an admin for. */
  isEnabledByPolicy: boolean
  /** Whether writing the managed entries would seat the guard for everyone on a machine that has none now. */
  wouldSeatGuard: boolean
  /** What keeps this route's install from working. On an organization's machine they belong in the request. */
  blockers: Blocker[]
  /** What keeps a user install from loading. On the `sudo` and `admin` routes, leave that part out if there are any. */
  userBlockers: Blocker[]
  /** Why setup must stop and write nothing: `throw new ProblemError(refusal.cause, refusal.fix)`. */
  refusal?: Problem
}

/** What a machine shows, and the plugin that is meant. */
export type Situation = Findings & {
  plugin: PluginSpec
  /** The settings of the project that doctor was run in, lowest precedence first. */
  projectLayers?: Layer[]
}

export type Diagnosis = Situation & Routing
