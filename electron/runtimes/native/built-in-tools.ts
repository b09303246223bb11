import { MAX_DEPTH } from '#shared/sessions'
import type { AgentRun } from './agent-run'
import { redirectRefusal } from './calls/policy'
import { agentTool } from './delegation/agent-tool'
import { startsAgents } from './delegation/definitions'
import { taskStopTool } from './delegation/task-stop'
import { waitForMcpServersTool } from './mcp/wait-tool'
import { skillTool } from './skills/skill-tool'
import { sendMessageTool } from './teams/send-message'
import { taskTools } from './teams/task-tools'
import { askUserQuestionTool } from './tools/ask-user-question'
import { bashTool } from './tools/bash'
import { editTool } from './tools/edit'
import { globTool } from './tools/glob'
import { grepTool } from './tools/grep'
import { enterPlanModeTool, exitPlanModeTool } from './tools/plan-mode'
import { readTool } from './tools/read'
import { scheduleWakeupTool } from './tools/schedule-wakeup'
import type { Tool } from './tools/tool'
import { webFetchTool } from './tools/web-fetch'
import { webSearchTool } from './tools/web-search'
import { writeTool } from './tools/write'

/** Treeline's own tools for an agent at this depth, before its definition and the rules narrow them. */
export function builtInTools(agent: AgentRun): Tool[] {
  const { session, depth, definition } = agent
  return [
    readTool,
    writeTool,
    editTool,
    bashTool(session.commands.forOwner(agent.id)),
    globTool,
    grepTool,
    webFetchTool((url) => redirectRefusal(agent, url)),
    webSearchTool(agent),
    ...(depth < MAX_DEPTH && startsAgents(agent) ? [agentTool(agent)] : []),
    taskStopTool(agent),
    sendMessageTool(agent),
    ...(session.profile.skills.length > 0 ? [skillTool(agent)] : []),
    ...(depth === 0 ? leadTools(agent) : []),
    ...(depth === 0 || definition?.permissionMode === 'plan' ? [exitPlanModeTool(agent)] : []),
  ]
}

export function leadTools(agent: AgentRun): Tool[] {
  return [
    ...taskTools(agent),
    askUserQuestionTool(agent),
    enterPlanModeTool(agent),
    scheduleWakeupTool(agent),
    waitForMcpServersTool(agent.session.servers),
  ]
}
