// Faults in users' configuration files, and what waits for trust.

export const EN = {
  'file.not-regular': 'This is a folder, pipe or device. Put a text file in its place.',
  'file.too-large': 'The file is over the limit of {{megabytes}} MB and was not read. Shorten it.',
  'file.binary': 'The file is binary, or UTF-16 with no byte-order mark, and was not read. Save it as UTF-8.',
  'file.not-utf8': 'The file is not UTF-8, so some of its characters are lost. Save it as UTF-8.',
  'file.unreadable':
    'This cannot be read ({{cause}}). Check its permissions and, if it is a link, where it leads.',
  'file.too-many':
    'The folder holds over {{limit}} entries, and the rest were not read. Move out what does not belong.',
  'value.content': 'The content',
  'value.list': 'a list',
  'value.record': 'a set of keys and values',
  'value.rejected': '{{subject}} must be {{expected}}, not {{found}}. It is ignored until that is corrected.',
  'value.text': 'text',
  'value.flag': 'true or false',
  'value.whole-number': 'a whole number above zero',
  'value.number': 'a number above zero',
  'value.either': '{{others}} or {{last}}',
  'value.unused-keys':
    'Treeline does not act on {{keys}}. Check the spelling, or keep it for the tool that does.',
  'frontmatter.unclosed': 'The frontmatter that starts here never ends. Add a line of --- after it.',
  'frontmatter.too-long': 'The frontmatter is over the limit of 65,536 characters. Move long text below it.',
  'frontmatter.unreadable':
    'The frontmatter cannot be read. Write each field as "key: value" at the start of a line.',
  'frontmatter.stray-line': 'This belongs to no key and is ignored. Write it as "key: value".',
  'frontmatter.repeated': '"{{key}}" is set again below, and only the last counts. Remove one.',
  'frontmatter.invalid-yaml':
    '"{{key}}" is not valid YAML and is ignored. Check its indentation, and quote values that hold ": " or start with a symbol.',
  'frontmatter.tied-key': '"{{key}}" cannot be changed without changing other keys. Edit the source.',
  'frontmatter.uneditable': 'The frontmatter cannot be read. Correct it in the source.',
  'json.unused': 'Nothing in it is used until that is corrected.',
  'json.invalid': 'This is not valid JSON. {{consequence}}',
  'json.invalid-because': 'This is not valid JSON: {{cause}}. {{consequence}}',
  'json.comma': 'a comma is missing before this line',
  'json.colon': 'a colon is missing',
  'json.brace': 'a closing } is missing',
  'json.bracket': 'a closing ] is missing',
  'json.trailing-text': 'there is text after the last closing }',
  'json.comment': 'comments are not allowed',
  'json.backslash': 'a backslash must be written twice',
  'json.tab': 'a tab inside quotes must be written as \\t',
  'json.quote': 'a closing quote is missing',
  'json.key': 'a key in double quotes is missing',
  'json.value': 'a value is missing',
  'json.trailing-comma': 'the last item has a comma after it',
  'json.stray': '{{token}} is out of place (text needs straight double quotes and plain spaces)',
  'write.broken-link': 'it is a broken link',
  'write.not-a-file': 'it is not a file',
  'write.too-large': 'it is over the limit of 1 MB',
  'write.not-utf8': 'it is not UTF-8',
  'write.would-be-too-large': 'it would be over the limit of 1 MB',
  'write.not-a-record': 'it does not hold a set of keys and values',
  'write.repeated-key': '"{{key}}" is set twice, again on line {{line}}',
  'write.not-a-list': '"permissions.{{verdict}}" is not a list',
  'write.rule-not-added': 'Could not add the rule to {{file}} ({{cause}}). Nothing was changed.',
  'write.rule-not-removed': 'Could not remove the rule from {{file}} ({{cause}}). Nothing was changed.',
  'link.no-such-agent':
    '{{tool}} in {{owner}} names the agent "{{agent}}", which does not exist. It is hidden until that is corrected.',
  'link.invalid-schema':
    '{{tool}} in {{owner}} has an invalid schema: {{cause}}. It is hidden until that is corrected.',
  'link.in-plugin':
    "A plugin's agent cannot run callbacks or hooks. To use them, copy the file to .claude/agents.",
  'link.no-agent': 'An entry of "{{key}}" in {{owner}} names no agent. Add "agent".',
  'link.not-a-schema':
    '"{{key}}" in {{owner}} must be a JSON Schema, with its fields under "properties". Its tool is disabled until it is.',
  'link.not-a-command': '"{{key}}" in {{owner}} must be a command.',
  'link.name-taken': 'The tool name "{{toolName}}" in {{owner}} is taken. Give another as "toolName".',
  'link.bad-name':
    'The tool name "{{toolName}}" in {{owner}} may hold only ASCII letters, digits, "_" and "-". Give another as "toolName".',
  'definition.no-name': 'This agent has no "name". Add one',
  'definition.cannot-load': '{{fault}}, or it cannot load.',
  'definition.no-description': 'This agent has no "description". Say when to use it, or it cannot load.',
  'definition.long-name': 'The name is over {{limit}} characters. Shorten it',
  'definition.colon-in-name': 'The name "{{name}}" has a colon, which is kept for plugins. Remove it',
  'definition.dash-in-name': 'The name "{{name}}" starts with a dash. Remove it',
  'definition.empty-name': 'The name is empty. Write one',
  'definition.multiline-name': 'The name runs over several lines. Put it on one',
  'definition.tools-key': 'An agent lists its tools under "tools", so "{{key}}" is ignored. Rename it.',
  'definition.tools-key-gets-all':
    'An agent lists its tools under "tools", so "{{key}}" is ignored and this agent gets every tool. Rename it.',
  'definition.blank-tools': '"tools" is blank, so this agent gets every tool. For none, write [].',
  'definition.unknown-tools':
    'Treeline has no tool named {{names}}. Check the spelling; an MCP tool is written mcp__server__tool.',
  'definition.many-skills': 'Only the first {{limit}} skills are preloaded. List fewer.',
  'definition.key-in-plugin':
    'A plugin\'s agent cannot set "{{key}}". To use it, copy the file to .claude/agents.',
  'definition.own-bypass':
    'An agent cannot give itself bypassPermissions. Start the session in that mode instead.',
  'definition.duplicate': 'The name "{{name}}" is a duplicate of {{first}}, which wins. Rename one.',
  'definition.no-frontmatter':
    'This file has no frontmatter, so it is not an agent. To make it one, start it with "name" and "description" between two lines of ---.',
  'definition.no-prompt': 'This agent has no "prompt". Add its system prompt.',
  'named-fault': '{{name}}: {{fault}}',
  'definition.no-such-skill':
    '{{name}} preloads the skill "{{skill}}", which does not exist. Add it, or correct the name.',
  'env.ignored': 'Treeline does not act on {{names}} in "env". {{advice}}',
  'env.bad-header': 'Line {{line}} of {{variable}} is not "Name: value", and is not sent.',
  'env.routing':
    "Requests go to Anthropic's API, or to the ANTHROPIC_BASE_URL of the shell that starts the session.",
  'env.tuning': 'Only the programs that a session starts are affected.',
  'skill.unquotable':
    '/{{skill}} puts "{{text}}" into a shell command at a place where it cannot be quoted. Use only letters, digits and _@%+:,./- in it.',
  'skill.hidden': '/{{name}} is hidden by {{winner}}. Rename one to use both.',
  'skill.misplaced': 'This is not a skill. A skill is a file at skills/<name>/SKILL.md.',
  'hook.unsupported-events':
    "Hooks on {{events}} are unsupported and never run. Treeline's events are {{known}}.",
  'hook.no-list':
    'This {{event}} entry has no "hooks" list, so it never runs. Write it as {"matcher": …, "hooks": [{"type": "command", "command": …}]}.',
  'hook.matcher-not-text': 'A matcher must be text, such as "Edit|Write". Its hooks do not run until it is.',
  'hook.matcher-is-rule':
    'A matcher sees only the tool\'s name, so "{{matcher}}" never matches. Name the tool here, and put the rule in the hook\'s "if".',
  'hook.invalid-matcher': "{{cause}}. This matcher's hooks do not run until it is corrected.",
  'hook.matches-no-tool': 'The matcher "{{name}}" matches no tool. Write {{meant}}.',
  'hook.if-without-call':
    '"if" tests a tool call, which {{event}} does not have, so this hook never runs. Take it out.',
  'hook.invalid-if':
    '"if" takes one permission rule, such as Bash(git *), so this hook never runs. Correct it.',
  'hook.unsupported-type':
    'Hooks of type "{{type}}" are unsupported, so this {{event}} hook never runs. Use a command hook.',
  'hook.no-command': 'This {{event}} hook has no "command", so it never runs. Add one.',
  'instructions.unclosed-comment':
    'This comment never ends, so the rest is read as plain text, without imports. Close it with -->.',
  'instructions.many-imports':
    'Only the first 1,000 words that start with @ are tried as imports. Put the others in backticks.',
  'instructions.no-such-import': '@{{written}} is not imported: there is no {{path}}. Correct the path.',
  'instructions.import-cycle': 'it leads back here in a cycle. Remove one of the imports.',
  'instructions.import-depth': 'imports go only {{limit}} files deep. Import it from higher up.',
  'instructions.import-size': 'a file and its imports have a limit of 1 MB together. Import less.',
  'instructions.not-imported': '@{{written}} is not imported: {{refusal}}',
  'instructions.globs': '"globs" is ignored, so this rule always applies. Rename it to "paths".',
  'mcp-config.not-managed': 'The MCP server "{{name}}" does not start, since only those in {{path}} may.',
  'mcp-config.not-enabled':
    'The MCP server "{{name}}" does not start, since "enabledMcpjsonServers" lists only others. Add it there, or to "disabledMcpjsonServers".',
  'mcp-config.no-such-file': 'There is no such file. Check the path after --mcp-config.',
  'mcp-config.no-servers-key':
    'There is no "mcpServers" key, so no server starts. Write {"mcpServers": {"name": {…}}}.',
  'mcp-config.no-sign-in':
    'Treeline neither signs in nor runs a helper for "{{name}}". Put a token in its "headers".',
  'mcp-config.missing-key': 'The MCP server "{{name}}" has no "{{key}}", so it does not start. Add one.',
  'mcp-config.unsupported-type':
    'The MCP server "{{name}}" uses {{type}}, which is unsupported. Use its stdio or http form.',
  'plugin.not-installed':
    'The plugin "{{id}}" is enabled but not installed. Install it with Claude Code, or take it out of "enabledPlugins".',
  'plugin.no-folder': 'The plugin "{{name}}" has no folder here. Check the path, or install it again.',
  'plugin.no-such-path':
    'There is no "{{written}}" inside the plugin. Write a path from its folder, such as ./{{key}}.',
  'settings-file.salvaged':
    'Until that is corrected, only the deny and ask rules that could be recovered apply, and every read, change and command asks first.',
  'settings-file.repeated-key':
    '"{{key}}" is set twice, and only the last counts, apart from deny and ask rules. Merge the two.',
  'settings-file.rule': 'The {{verdict}} rule {{rule}}: {{fault}}',
  'settings-file.mode-in-project':
    'A project cannot make {{mode}} the default mode. Set it in your own settings, or for one session.',
  'settings-file.unsupported': 'Treeline does not act on {{keys}}. Do not rely on these {{count}} here.',
  'settings-file.unsupported_one': 'Treeline does not act on {{keys}}. Do not rely on it here.',
  'settings-file.belongs-in-permissions': '"{{key}}" has no effect here. It belongs inside "permissions".',
  'settings-file.belongs-in-lists': '"{{key}}" has no effect here. It belongs in the lists of "permissions".',
  'settings-file.belongs-in-mcp': '"{{key}}" has no effect here. It belongs in .mcp.json.',
  'rule.invisible-space':
    'It has a no-break or zero-width space, which a plain space does not match. Type it again.',
  'rule.empty': 'The rule is empty. Write a tool name, such as Read or Bash(npm test *).',
  'rule.unbalanced':
    'Its parentheses do not pair up. Write Tool(pattern), with \\( or \\) for a lone one inside.',
  'rule.malformed': 'It is not of the form Tool or Tool(pattern). Write one rule per entry.',
  'rule.colon': 'A colon does not start a pattern. The rule should read {{rule}}.',
  'rule.wildcard-name':
    'An allow rule may have * in a name only after one server, as in mcp__server__*. Name each tool or server.',
  'rule.no-server': 'It names no server. Write mcp__server or mcp__server__tool.',
  'rule.mcp-pattern': 'MCP rules take no parentheses. Write {{tool}}.',
  'rule.wildcard-pattern': 'A name with * takes no parentheses. Name the tool.',
  'rule.replaced-tool':
    'Treeline has no {{tool}} tool, so the rule has no effect. {{replacement}} rules cover that work here.',
  'rule.absent-tool': 'Treeline has no {{tool}} tool, so the rule has no effect.',
  'rule.letter-case': 'Tool names are case-sensitive. Write {{meant}}.',
  'rule.unknown-tool':
    'No tool is named {{tool}}. For a command, write Bash({{tool}} *); for an MCP server, mcp__{{tool}}.',
  'rule.input-in-allow': 'Only deny and ask rules can test an input by its name.',
  'rule.untestable-input':
    'The {{key}} input cannot be tested by its name. Leave out "{{key}}:" before {{value}}.',
  'rule.path-needs-edit':
    'Paths are matched only by Read and Edit rules. Write Edit({{path}}), which covers Write.',
  'rule.path-needs-read':
    'Paths are matched only by Read and Edit rules. Write Read({{path}}), which covers {{tool}}.',
  'rule.no-pattern': '{{tool}} takes no pattern. Write {{tool}}.',
  'rule.no-command': 'No command stands before :*. Write Bash for every command.',
  'rule.wildcard-inside': ':* is a wildcard only at the end. Write Bash({{command}}).',
  'rule.wildcard-in-word':
    ':* stands for further words, so a space must follow {{start}}. For the rest of a word, write Bash({{stem}}*).',
  'rule.regex': 'A rule is not a regular expression. Write the command, with * for any text.',
  'rule.comma-in-command': 'A comma does not separate commands. Write a rule for each.',
  'rule.fragment': 'It is a piece of a loop or a condition. Write rules for the commands inside.',
  'rule.compound': 'A wildcard allows one command at a time. Write a rule for each part.',
  'rule.too-long': 'A pattern may have at most {{limit}} characters.',
  'rule.one-slash':
    'One leading slash starts at the project, or at ~/.claude in user settings. For an absolute path, write {{tool}}(/{{path}}).',
  'rule.home-variable': 'Variables are not expanded. Write {{tool}}({{path}}).',
  'rule.project-variable': "Variables are not expanded. In a project's settings, write {{tool}}({{path}}).",
  'rule.quotes': 'Quotes count as part of the name. Write {{tool}}({{path}}).',
  'rule.comma-in-path': 'A comma does not separate paths. Write a rule for each.',
  'rule.drive': 'Write an absolute path with two leading slashes and no drive colon.',
  'rule.backslash': 'Folders are separated by / on every system. Write {{tool}}({{path}}).',
  'rule.bash-wildcard': ':* belongs to Bash rules. Write {{tool}}({{path}}/**).',
  'rule.braces': 'Braces are not expanded. Write a rule for each choice.',
  'rule.exception-in-allow': 'Only deny and ask rules can make an exception with !.',
  'rule.absolute-exception': 'An exception with ! takes a relative pattern, such as !.env.example.',
  'rule.many-globstars': 'A pattern may have ** at most {{limit}} times.',
  'rule.not-a-host':
    'WebFetch rules name a host, with no scheme, port or path. Write WebFetch(domain:{{host}}).',
  'grant.hook': '{{count}} hooks in {{file}}',
  'grant.hook_one': '1 hook in {{file}}',
  'grant.server': '{{count}} MCP servers in {{file}}',
  'grant.server_one': '1 MCP server in {{file}}',
  'grant.command': '{{count}} shell commands in {{file}}',
  'grant.command_one': '1 shell command in {{file}}',
  'grant.callback': '{{count}} callbacks in {{file}}',
  'grant.callback_one': '1 callback in {{file}}',
  'grant.variable': '{{count}} environment variables in {{file}}',
  'grant.variable_one': '1 environment variable in {{file}}',
  'grant.rule': '{{count}} allow rules in {{file}}',
  'grant.rule_one': '1 allow rule in {{file}}',
  'grant.folder': '{{count}} extra folders in {{file}}',
  'grant.folder_one': '1 extra folder in {{file}}',
  'grant.plugin': '{{count}} plugin choices in {{file}}',
  'grant.plugin_one': '1 plugin choice in {{file}}',
  'grant.check': 'the check command for merges in {{file}}',
  'grant.setup': 'the set-up command for worktrees in {{file}}',
  'grant.mode': 'the {{text}} mode in {{file}}',
  'grant.hooks-off': 'disableAllHooks in {{file}}',
  'grant.import': 'the import of {{text}} in {{file}}',
  'grant.link': 'a link that leaves the project in {{file}}',
  'grant.memory': 'user memory in {{file}}',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'file.not-regular': '폴더, 파이프 또는 장치입니다. 텍스트 파일로 바꾸세요.',
  'file.too-large': '파일이 {{megabytes}} MB 한도를 넘어 읽지 않았습니다. 줄이세요.',
  'file.binary': '바이너리이거나 BOM이 없는 UTF-16 파일이라 읽지 않았습니다. UTF-8로 저장하세요.',
  'file.not-utf8': 'UTF-8 파일이 아니어서 일부 글자가 사라졌습니다. UTF-8로 저장하세요.',
  'file.unreadable': '읽을 수 없습니다({{cause}}). 권한을 확인하고, 링크라면 가리키는 곳도 확인하세요.',
  'file.too-many': '폴더에 항목이 {{limit}}개를 넘어 나머지는 읽지 않았습니다. 필요 없는 것을 옮기세요.',
  'value.content': '내용',
  'value.list': '목록',
  'value.record': '키와 값의 묶음',
  'value.rejected': '{{subject}}: {{found}} 대신 {{expected}} 형식이어야 합니다. 고칠 때까지 무시합니다.',
  'value.text': '텍스트',
  'value.flag': 'true 또는 false',
  'value.whole-number': '0보다 큰 정수',
  'value.number': '0보다 큰 수',
  'value.either': '{{others}} 또는 {{last}}',
  'value.unused-keys':
    'Treeline은 {{keys}} 설정을 쓰지 않습니다. 철자를 확인하거나, 다른 도구용이면 그대로 두세요.',
  'frontmatter.unclosed': '여기서 시작한 프런트매터가 끝나지 않습니다. 끝에 --- 줄을 넣으세요.',
  'frontmatter.too-long': '프런트매터가 65,536자 한도를 넘습니다. 긴 글은 그 아래로 옮기세요.',
  'frontmatter.unreadable': '프런트매터를 읽을 수 없습니다. 각 필드를 줄 맨 앞에 "key: value"로 쓰세요.',
  'frontmatter.stray-line': '어느 키에도 속하지 않아 무시합니다. "key: value"로 쓰세요.',
  'frontmatter.repeated': '"{{key}}" 키가 아래에 또 있어 마지막 것만 적용됩니다. 하나를 지우세요.',
  'frontmatter.invalid-yaml':
    '"{{key}}" 값이 올바른 YAML이 아니어서 무시합니다. 들여쓰기를 확인하고, ": "가 있거나 기호로 시작하는 값은 따옴표로 감싸세요.',
  'frontmatter.tied-key': '다른 키를 바꾸지 않고는 "{{key}}" 값을 바꿀 수 없습니다. 소스를 편집하세요.',
  'frontmatter.uneditable': '프런트매터를 읽을 수 없습니다. 소스에서 고치세요.',
  'json.unused': '고칠 때까지 이 파일은 쓰지 않습니다.',
  'json.invalid': '올바른 JSON이 아닙니다. {{consequence}}',
  'json.invalid-because': '올바른 JSON이 아닙니다: {{cause}}. {{consequence}}',
  'json.comma': '이 줄 앞에 쉼표가 없습니다',
  'json.colon': '콜론이 없습니다',
  'json.brace': '닫는 }가 없습니다',
  'json.bracket': '닫는 ]가 없습니다',
  'json.trailing-text': '마지막 } 뒤에 글자가 있습니다',
  'json.comment': '주석은 쓸 수 없습니다',
  'json.backslash': '역슬래시는 두 번 써야 합니다',
  'json.tab': '따옴표 안의 탭은 \\t로 써야 합니다',
  'json.quote': '닫는 따옴표가 없습니다',
  'json.key': '큰따옴표로 감싼 키가 없습니다',
  'json.value': '값이 없습니다',
  'json.trailing-comma': '마지막 항목 뒤에 쉼표가 있습니다',
  'json.stray': '{{token}} 위치가 잘못되었습니다(텍스트에는 곧은 큰따옴표와 일반 공백을 쓰세요)',
  'write.broken-link': '끊어진 링크입니다',
  'write.not-a-file': '파일이 아닙니다',
  'write.too-large': '1 MB 한도를 넘습니다',
  'write.not-utf8': 'UTF-8이 아닙니다',
  'write.would-be-too-large': '1 MB 한도를 넘게 됩니다',
  'write.not-a-record': '키와 값의 묶음이 아닙니다',
  'write.repeated-key': '"{{key}}" 키가 {{line}}번째 줄에 또 있습니다',
  'write.not-a-list': '"permissions.{{verdict}}" 값이 목록이 아닙니다',
  'write.rule-not-added': '{{file}}에 규칙을 추가하지 못했습니다({{cause}}). 바뀐 것은 없습니다.',
  'write.rule-not-removed': '{{file}}에서 규칙을 지우지 못했습니다({{cause}}). 바뀐 것은 없습니다.',
  'link.no-such-agent':
    '{{owner}}의 {{tool}} 도구가 없는 에이전트 "{{agent}}"을(를) 가리킵니다. 고칠 때까지 숨깁니다.',
  'link.invalid-schema':
    '{{owner}}의 {{tool}} 도구 스키마가 잘못되었습니다: {{cause}}. 고칠 때까지 숨깁니다.',
  'link.in-plugin':
    '플러그인의 에이전트는 콜백이나 훅을 실행할 수 없습니다. 쓰려면 파일을 .claude/agents로 복사하세요.',
  'link.no-agent': '{{owner}}의 "{{key}}" 항목에 에이전트가 없습니다. "agent"를 추가하세요.',
  'link.not-a-schema':
    '{{owner}}의 "{{key}}" 값은 "properties" 아래에 필드를 둔 JSON 스키마여야 합니다. 고칠 때까지 그 도구는 꺼집니다.',
  'link.not-a-command': '{{owner}}의 "{{key}}" 값은 명령이어야 합니다.',
  'link.name-taken':
    '{{owner}}의 도구 이름 "{{toolName}}"은(는) 이미 쓰입니다. "toolName"에 다른 이름을 쓰세요.',
  'link.bad-name':
    '{{owner}}의 도구 이름 "{{toolName}}"에는 영문자, 숫자, "_", "-"만 쓸 수 있습니다. "toolName"에 다른 이름을 쓰세요.',
  'definition.no-name': '이 에이전트에는 "name"이 없습니다. 추가하세요',
  'definition.cannot-load': '{{fault}}. 그러지 않으면 불러올 수 없습니다.',
  'definition.no-description':
    '이 에이전트에는 "description"이 없습니다. 언제 쓰는지 적어야 불러올 수 있습니다.',
  'definition.long-name': '이름이 {{limit}}자를 넘습니다. 줄이세요',
  'definition.colon-in-name': '이름 "{{name}}"에 플러그인용 기호인 콜론이 있습니다. 지우세요',
  'definition.dash-in-name': '이름 "{{name}}"이(가) 대시로 시작합니다. 지우세요',
  'definition.empty-name': '이름이 비어 있습니다. 적으세요',
  'definition.multiline-name': '이름이 여러 줄입니다. 한 줄로 쓰세요',
  'definition.tools-key': '에이전트의 도구는 "tools"에 적으므로 "{{key}}" 키는 무시합니다. 이름을 바꾸세요.',
  'definition.tools-key-gets-all':
    '에이전트의 도구는 "tools"에 적으므로 "{{key}}" 키는 무시되고 모든 도구가 주어집니다. 이름을 바꾸세요.',
  'definition.blank-tools': '"tools"가 비어 있어 모든 도구가 주어집니다. 하나도 주지 않으려면 []를 쓰세요.',
  'definition.unknown-tools':
    'Treeline에 없는 도구입니다: {{names}}. 철자를 확인하세요. MCP 도구는 mcp__server__tool로 씁니다.',
  'definition.many-skills': '처음 {{limit}}개 스킬만 미리 불러옵니다. 목록을 줄이세요.',
  'definition.key-in-plugin':
    '플러그인의 에이전트는 "{{key}}" 설정을 쓸 수 없습니다. 쓰려면 파일을 .claude/agents로 복사하세요.',
  'definition.own-bypass':
    '에이전트는 스스로 bypassPermissions를 가질 수 없습니다. 세션을 그 모드로 시작하세요.',
  'definition.duplicate': '이름 "{{name}}"이(가) 우선하는 {{first}} 파일과 겹칩니다. 하나의 이름을 바꾸세요.',
  'definition.no-frontmatter':
    '프런트매터가 없어 에이전트가 아닙니다. 에이전트로 쓰려면 맨 위 --- 두 줄 사이에 "name"과 "description"을 적으세요.',
  'definition.no-prompt': '이 에이전트에는 "prompt"가 없습니다. 시스템 프롬프트를 추가하세요.',
  'named-fault': '{{name}}: {{fault}}',
  'definition.no-such-skill':
    '{{name}} 에이전트가 없는 스킬 "{{skill}}"을(를) 미리 불러옵니다. 스킬을 추가하거나 이름을 고치세요.',
  'env.ignored': 'Treeline은 "env"의 {{names}} 변수를 쓰지 않습니다. {{advice}}',
  'env.bad-header': '{{variable}}의 {{line}}번째 줄이 "Name: value" 형식이 아니어서 보내지 않습니다.',
  'env.routing': '요청은 Anthropic API 또는 세션을 시작한 셸의 ANTHROPIC_BASE_URL로 갑니다.',
  'env.tuning': '세션이 시작하는 프로그램에만 적용됩니다.',
  'skill.unquotable':
    '/{{skill}} 스킬이 "{{text}}" 값을 따옴표로 감쌀 수 없는 셸 명령 자리에 넣습니다. 글자, 숫자, _@%+:,./-만 쓰세요.',
  'skill.hidden': '/{{name}} 스킬이 {{winner}}에 가려집니다. 둘 다 쓰려면 하나의 이름을 바꾸세요.',
  'skill.misplaced': '스킬이 아닙니다. 스킬은 skills/<name>/SKILL.md 파일입니다.',
  'hook.unsupported-events': '{{events}} 훅은 지원하지 않아 실행되지 않습니다. Treeline의 이벤트: {{known}}.',
  'hook.no-list':
    '이 {{event}} 항목에 "hooks" 목록이 없어 실행되지 않습니다. {"matcher": …, "hooks": [{"type": "command", "command": …}]} 형식으로 쓰세요.',
  'hook.matcher-not-text':
    'matcher는 "Edit|Write" 같은 텍스트여야 합니다. 고칠 때까지 그 훅은 실행되지 않습니다.',
  'hook.matcher-is-rule':
    'matcher는 도구 이름만 보므로 "{{matcher}}" 값은 맞는 일이 없습니다. 여기에는 도구 이름을, 규칙은 훅의 "if"에 쓰세요.',
  'hook.invalid-matcher': '{{cause}}. 고칠 때까지 이 matcher의 훅은 실행되지 않습니다.',
  'hook.matches-no-tool': 'matcher "{{name}}"에 맞는 도구가 없습니다. 이렇게 쓰세요: {{meant}}',
  'hook.if-without-call':
    '"if"는 도구 호출을 검사하는데 {{event}}에는 호출이 없어 이 훅은 실행되지 않습니다. "if"를 빼세요.',
  'hook.invalid-if':
    '"if"에는 Bash(git *) 같은 권한 규칙 하나를 써야 해서 이 훅은 실행되지 않습니다. 고치세요.',
  'hook.unsupported-type':
    '"{{type}}" 유형은 지원하지 않아 이 {{event}} 훅은 실행되지 않습니다. command 훅을 쓰세요.',
  'hook.no-command': '이 {{event}} 훅에 "command"가 없어 실행되지 않습니다. 추가하세요.',
  'instructions.unclosed-comment':
    '주석이 끝나지 않아 나머지를 가져오기 없이 일반 텍스트로 읽습니다. -->로 닫으세요.',
  'instructions.many-imports':
    '@로 시작하는 단어는 처음 1,000개만 가져오기로 봅니다. 나머지는 백틱으로 감싸세요.',
  'instructions.no-such-import':
    '@{{written}} 파일을 가져오지 않았습니다. {{path}} 파일이 없습니다. 경로를 고치세요.',
  'instructions.import-cycle': '가져오기가 순환합니다. 하나를 지우세요.',
  'instructions.import-depth': '가져오기는 {{limit}}단계까지만 됩니다. 더 위에서 가져오세요.',
  'instructions.import-size': '파일과 가져온 내용은 합쳐서 1 MB까지입니다. 덜 가져오세요.',
  'instructions.not-imported': '@{{written}} 파일을 가져오지 않았습니다. {{refusal}}',
  'instructions.globs': '"globs"는 무시되어 이 규칙이 항상 적용됩니다. "paths"로 바꾸세요.',
  'mcp-config.not-managed': '{{path}}에 있는 서버만 허용되어 MCP 서버 "{{name}}"은(는) 시작하지 않습니다.',
  'mcp-config.not-enabled':
    '"enabledMcpjsonServers"에 없어 MCP 서버 "{{name}}"은(는) 시작하지 않습니다. 그 목록이나 "disabledMcpjsonServers"에 추가하세요.',
  'mcp-config.no-such-file': '그런 파일이 없습니다. --mcp-config 뒤의 경로를 확인하세요.',
  'mcp-config.no-servers-key':
    '"mcpServers" 키가 없어 어떤 서버도 시작하지 않습니다. {"mcpServers": {"name": {…}}} 형식으로 쓰세요.',
  'mcp-config.no-sign-in':
    'Treeline은 "{{name}}" 서버에 로그인하거나 도우미를 실행하지 않습니다. "headers"에 토큰을 넣으세요.',
  'mcp-config.missing-key': 'MCP 서버 "{{name}}"에 "{{key}}" 값이 없어 시작하지 않습니다. 추가하세요.',
  'mcp-config.unsupported-type':
    'MCP 서버 "{{name}}"은(는) 지원하지 않는 {{type}} 방식을 씁니다. stdio나 http 방식을 쓰세요.',
  'plugin.not-installed':
    '플러그인 "{{id}}"이(가) 켜져 있지만 설치되지 않았습니다. Claude Code로 설치하거나 "enabledPlugins"에서 빼세요.',
  'plugin.no-folder': '플러그인 "{{name}}"의 폴더가 없습니다. 경로를 확인하거나 다시 설치하세요.',
  'plugin.no-such-path':
    '플러그인 안에 "{{written}}" 경로가 없습니다. ./{{key}}처럼 플러그인 폴더 기준 경로를 쓰세요.',
  'settings-file.salvaged':
    '고칠 때까지는 복구된 거부 및 확인 규칙만 적용되고, 모든 읽기, 변경, 명령 전에 먼저 묻습니다.',
  'settings-file.repeated-key':
    '"{{key}}" 키가 두 번 있어 거부 및 확인 규칙 말고는 마지막 것만 적용됩니다. 둘을 합치세요.',
  'settings-file.rule': '{{verdict}} 규칙 {{rule}}: {{fault}}',
  'settings-file.mode-in-project':
    '프로젝트는 {{mode}} 모드를 기본값으로 정할 수 없습니다. 내 설정이나 개별 세션에서 정하세요.',
  'settings-file.unsupported':
    'Treeline은 {{keys}} 설정을 쓰지 않습니다. 여기서는 이 {{count}}개에 기대지 마세요.',
  'settings-file.unsupported_one':
    'Treeline은 {{keys}} 설정을 쓰지 않습니다. 여기서는 이 설정에 기대지 마세요.',
  'settings-file.belongs-in-permissions': '"{{key}}" 키는 여기서 효과가 없습니다. "permissions" 안에 두세요.',
  'settings-file.belongs-in-lists': '"{{key}}" 키는 여기서 효과가 없습니다. "permissions"의 목록에 두세요.',
  'settings-file.belongs-in-mcp': '"{{key}}" 키는 여기서 효과가 없습니다. .mcp.json에 두세요.',
  'rule.invisible-space':
    '일반 공백과 맞지 않는 줄 바꿈 없는 공백이나 너비 없는 공백이 있습니다. 다시 입력하세요.',
  'rule.empty': '규칙이 비어 있습니다. Read나 Bash(npm test *)처럼 도구 이름을 쓰세요.',
  'rule.unbalanced':
    '괄호 짝이 맞지 않습니다. Tool(pattern) 형식으로 쓰고, 안의 홑괄호는 \\( 또는 \\)로 쓰세요.',
  'rule.malformed': 'Tool 또는 Tool(pattern) 형식이 아닙니다. 항목마다 규칙을 하나만 쓰세요.',
  'rule.colon': '콜론으로는 패턴을 시작할 수 없습니다. 이렇게 쓰세요: {{rule}}',
  'rule.wildcard-name':
    '허용 규칙의 이름에는 mcp__server__*처럼 서버 뒤에만 *를 쓸 수 있습니다. 도구나 서버를 하나씩 적으세요.',
  'rule.no-server': '서버 이름이 없습니다. mcp__server 또는 mcp__server__tool로 쓰세요.',
  'rule.mcp-pattern': 'MCP 규칙에는 괄호를 쓰지 않습니다. 이렇게 쓰세요: {{tool}}',
  'rule.wildcard-pattern': '*가 든 이름에는 괄호를 쓰지 않습니다. 도구 이름을 적으세요.',
  'rule.replaced-tool':
    'Treeline에는 {{tool}} 도구가 없어 이 규칙은 효과가 없습니다. 그 일은 {{replacement}} 규칙이 맡습니다.',
  'rule.absent-tool': 'Treeline에는 {{tool}} 도구가 없어 이 규칙은 효과가 없습니다.',
  'rule.letter-case': '도구 이름은 대소문자를 구분합니다. 이렇게 쓰세요: {{meant}}',
  'rule.unknown-tool':
    '{{tool}} 도구는 없습니다. 명령이면 Bash({{tool}} *), MCP 서버면 mcp__{{tool}} 형식으로 쓰세요.',
  'rule.input-in-allow': '입력을 이름으로 검사하는 것은 거부 및 확인 규칙만 할 수 있습니다.',
  'rule.untestable-input': '{{key}} 입력은 이름으로 검사할 수 없습니다. {{value}} 앞의 "{{key}}:"를 빼세요.',
  'rule.path-needs-edit':
    '경로는 Read와 Edit 규칙만 검사합니다. Write에도 적용되는 Edit({{path}}) 규칙을 쓰세요.',
  'rule.path-needs-read':
    '경로는 Read와 Edit 규칙만 검사합니다. {{tool}}에도 적용되는 Read({{path}}) 규칙을 쓰세요.',
  'rule.no-pattern': '{{tool}} 도구는 패턴을 받지 않습니다. 이렇게 쓰세요: {{tool}}',
  'rule.no-command': ':* 앞에 명령이 없습니다. 모든 명령이면 Bash만 쓰세요.',
  'rule.wildcard-inside': ':*는 끝에서만 와일드카드입니다. 이렇게 쓰세요: Bash({{command}})',
  'rule.wildcard-in-word':
    ':*는 뒤따르는 단어를 뜻하므로 {{start}} 뒤에 공백이 와야 합니다. 단어의 나머지를 뜻하려면 Bash({{stem}}*)로 쓰세요.',
  'rule.regex': '규칙은 정규식이 아닙니다. 명령을 적고, 임의의 글자에는 *를 쓰세요.',
  'rule.comma-in-command': '쉼표로는 명령을 나눌 수 없습니다. 명령마다 규칙을 쓰세요.',
  'rule.fragment': '반복문이나 조건문의 일부입니다. 그 안의 명령에 대한 규칙을 쓰세요.',
  'rule.compound': '와일드카드는 명령을 하나씩만 허용합니다. 부분마다 규칙을 쓰세요.',
  'rule.too-long': '패턴은 {{limit}}자까지 쓸 수 있습니다.',
  'rule.one-slash':
    '슬래시 하나는 프로젝트(사용자 설정에서는 ~/.claude)에서 시작합니다. 절대 경로는 이렇게 쓰세요: {{tool}}(/{{path}})',
  'rule.home-variable': '변수는 펼치지 않습니다. 이렇게 쓰세요: {{tool}}({{path}})',
  'rule.project-variable': '변수는 펼치지 않습니다. 프로젝트 설정에서는 이렇게 쓰세요: {{tool}}({{path}})',
  'rule.quotes': '따옴표도 이름의 일부로 봅니다. 이렇게 쓰세요: {{tool}}({{path}})',
  'rule.comma-in-path': '쉼표로는 경로를 나눌 수 없습니다. 경로마다 규칙을 쓰세요.',
  'rule.drive': '절대 경로는 슬래시 두 개로 시작하고 드라이브 콜론 없이 쓰세요.',
  'rule.backslash': '폴더는 어느 시스템에서나 /로 나눕니다. 이렇게 쓰세요: {{tool}}({{path}})',
  'rule.bash-wildcard': ':*는 Bash 규칙용입니다. 이렇게 쓰세요: {{tool}}({{path}}/**)',
  'rule.braces': '중괄호는 펼치지 않습니다. 선택지마다 규칙을 쓰세요.',
  'rule.exception-in-allow': '!로 예외를 두는 것은 거부 및 확인 규칙만 할 수 있습니다.',
  'rule.absolute-exception': '! 예외에는 !.env.example 같은 상대 패턴을 씁니다.',
  'rule.many-globstars': '패턴에 **는 {{limit}}번까지 쓸 수 있습니다.',
  'rule.not-a-host':
    'WebFetch 규칙에는 스킴, 포트, 경로 없이 호스트만 씁니다. 이렇게 쓰세요: WebFetch(domain:{{host}})',
  'grant.hook': '{{file}}의 훅 {{count}}개',
  'grant.hook_one': '{{file}}의 훅 1개',
  'grant.server': '{{file}}의 MCP 서버 {{count}}개',
  'grant.server_one': '{{file}}의 MCP 서버 1개',
  'grant.command': '{{file}}의 셸 명령 {{count}}개',
  'grant.command_one': '{{file}}의 셸 명령 1개',
  'grant.callback': '{{file}}의 콜백 {{count}}개',
  'grant.callback_one': '{{file}}의 콜백 1개',
  'grant.variable': '{{file}}의 환경 변수 {{count}}개',
  'grant.variable_one': '{{file}}의 환경 변수 1개',
  'grant.rule': '{{file}}의 허용 규칙 {{count}}개',
  'grant.rule_one': '{{file}}의 허용 규칙 1개',
  'grant.folder': '{{file}}의 추가 폴더 {{count}}개',
  'grant.folder_one': '{{file}}의 추가 폴더 1개',
  'grant.plugin': '{{file}}의 플러그인 선택 {{count}}개',
  'grant.plugin_one': '{{file}}의 플러그인 선택 1개',
  'grant.check': '{{file}}의 병합 검사 명령',
  'grant.setup': '{{file}}의 워크트리 준비 명령',
  'grant.mode': '{{file}}의 {{text}} 모드',
  'grant.hooks-off': '{{file}}의 disableAllHooks',
  'grant.import': '{{file}}의 {{text}} 가져오기',
  'grant.link': '{{file}}의 프로젝트 밖으로 나가는 링크',
  'grant.memory': '{{file}}의 사용자 메모리',
}
