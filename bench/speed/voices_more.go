package main

import (
	"strconv"
	"strings"
	"time"
)

func millis() string { return strconv.FormatInt(time.Now().UnixMilli(), 10) }

func copilotVoice(e *events, _ string) (string, func(string) [4]step) {
	record := func(sort, data string, values ...string) string {
		return jsonLine(`{"type":$,"id":$,"timestamp":$,"data":{`+data+`}}`, append([]string{sort, e.uuid(), now()}, values...)...)
	}
	hook := func(fields string, values ...string) string {
		return jsonLine(`{"sessionId":$,"cwd":$,"timestamp":`+millis()+`,`+fields+`}`, append([]string{e.session, e.dir}, values...)...)
	}
	// The client notes a hook's start before it, and the call's end after it.
	call := func(id, tool, args, output string, values ...string) (started step, finished string) {
		payload := hook(`"toolName":$,"toolResult":{"textResultForLlm":$},"toolArgs":`+args, append([]string{tool, output}, values...)...)
		lines := record("tool.execution_start", `"toolCallId":$,"toolName":$,"arguments":`+args, append([]string{id, tool}, values...)...) +
			strings.TrimSuffix(record("hook.start", `"hookType":"postToolUse"`), "}}\n") + `,"input":` + strings.TrimSpace(payload) + "}}\n"
		return step{lines, payload}, record("tool.execution_complete", `"toolCallId":$,"success":true,"result":{"content":$}`, id, output)
	}
	return record("session.start", `"sessionId":$,"context":{"cwd":$,"branch":"main"}`, e.session, e.dir), func(output string) [4]step {
		t := e.turnText()
		prompt, asked := hook(`"prompt":$`, t.prompt), record("user.message", `"content":$`, t.prompt)
		command, commandEnd := call(t.commandID, "bash", `{"command":$}`, output+"\n<shellId: 0 completed with exit code 0>", t.command)
		edit, editEnd := call(t.editID, "create", `{"path":$,"file_text":$}`, "ok", t.path, t.code)
		stop := hook(`"stopReason":"end_turn"`)
		return [4]step{
			{"", prompt},
			{asked + command.lines, command.payload},
			{commandEnd + edit.lines, edit.payload},
			{editEnd + record("assistant.message", `"content":$`, t.reply), stop},
		}
	}
}

func piVoice(e *events, transcript string) (string, func(string) [4]step) {
	parent, clock := "", time.Now().Add(-time.Hour).UnixMilli()
	entry := func(fields string, values ...string) string {
		id := e.uuid()
		values = append([]string{id, parent, now()}, values...)
		parent = id
		return jsonLine(`{"type":"message","id":$,"parentId":$,"timestamp":$,"message":{`+fields+`}}`, values...)
	}
	return jsonLine(`{"type":"session","id":$,"cwd":$,"timestamp":$}`, e.session, e.dir, now()), func(output string) [4]step {
		t := e.turnText()
		clock = max(clock+1, time.Now().UnixMilli())
		turn := strconv.FormatInt(clock, 10)
		send := func(fields string, values ...string) string {
			return jsonLine(`{"ctx":{"sessionId":$,"cwd":$,"sessionFile":$,"turn":`+turn+`},"event":{`+fields+`}}`,
				append([]string{e.session, e.dir, transcript}, values...)...)
		}
		call := func(id, tool, args, output string, values ...string) step {
			values = append([]string{id, tool}, values...)
			return step{
				entry(`"role":"assistant","content":[{"type":"toolCall","id":$,"name":$,"arguments":`+args+`}]`, values...) +
					entry(`"role":"toolResult","toolCallId":$,"toolName":$,"content":$`, id, tool, output),
				send(`"type":"tool_result","toolCallId":$,"toolName":$,"input":`+args+`,"content":$`, append(values, output)...),
			}
		}
		asked, reply := `"role":"user","content":$,"timestamp":`+turn, `"role":"assistant","content":$,"stopReason":"stop"`
		return [4]step{
			{entry(asked, t.prompt), send(`"type":"message_end","message":{`+asked+`}`, t.prompt)},
			call(t.commandID, "bash", `{"command":$}`, output, t.command),
			call(t.editID, "write", `{"path":$,"content":$}`, "ok", t.path, t.code),
			{entry(reply, t.reply), send(`"type":"agent_settled","message":{`+reply+`}`, t.reply)},
		}
	}
}

// cursorVoice takes its replies from the transcript, as under Claude Code's hooks, so that a turn has four hooks.
func cursorVoice(e *events, transcript string) (string, func(string) [4]step) {
	record := func(role, block string, values ...string) string {
		return jsonLine(`{"role":$,"message":{"content":[`+block+`]}}`, append([]string{role}, values...)...)
	}
	hook := func(event, fields string, values ...string) string {
		return jsonLine(`{"hook_event_name":$,"conversation_id":$,"workspace_roots":[$],"transcript_path":$,`+fields+`}`,
			append([]string{event, e.session, e.dir, transcript}, values...)...)
	}
	const text, ended = `{"type":"text","text":$}`, `{"type":"turn_ended"}` + "\n"
	return record("assistant", text, ""), func(output string) [4]step {
		t := e.turnText()
		stamp := time.Now().UTC().Format("<timestamp>Monday, Jan 2, 2006, 3:04 PM (UTC)</timestamp>")
		return [4]step{
			{record("user", text, stamp+"<user_query>"+t.prompt+"</user_query>"), hook("beforeSubmitPrompt", `"prompt":$`, t.prompt)},
			{
				// The transcript has no results, so the model's reasoning makes up its size.
				record("assistant", `{"type":"thinking","text":$},{"type":"tool_use","name":"Shell","input":{"command":$}}`, output, t.command),
				hook("postToolUse", `"tool_name":"Shell","tool_use_id":$,"tool_input":{"command":$},"tool_output":$`,
					t.commandID, t.command, jsonLine(`{"output":$,"exitCode":0}`, output)),
			},
			{
				record("assistant", `{"type":"tool_use","name":"Write","input":{"path":$,"contents":$}}`, t.path, t.code),
				hook("afterFileEdit", `"file_path":$,"edits":[{"new_string":$}]`, t.path, t.code),
			},
			{record("assistant", text, t.reply) + ended, hook("stop", `"status":"completed"`)},
		}
	}
}
