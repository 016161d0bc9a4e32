package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// jsonLine returns a line of JSON: a template, with a string in the place of each $.
func jsonLine(template string, values ...string) string {
	var line strings.Builder
	for i, piece := range strings.Split(template, "$") {
		if i > 0 {
			line.Write(must(json.Marshal(values[i-1])))
		}
		line.WriteString(piece)
	}
	return line.String() + "\n"
}

func now() string { return time.Now().UTC().Format(time.RFC3339Nano) }

// A turnText is what one turn says, whatever the client.
type turnText struct{ prompt, command, commandID, path, code, editID, reply string }

func (e *events) turnText() turnText {
	return turnText{e.prompt().Prompt, e.command().Input.Command, e.uuid(), e.edit().Input.FilePath, e.code(), e.uuid(), e.stop().Reply}
}

func claudeVoice(e *events, transcript string) (string, func(string) [4]step) {
	parent := ""
	record := func(role, block string, values ...string) string {
		id := e.uuid()
		values = append([]string{role, e.session, e.dir, e.turn, now(), parent, id, role}, values...)
		parent = id
		return jsonLine(`{"type":$,"sessionId":$,"cwd":$,"gitBranch":"main","promptId":$,"timestamp":$,"parentUuid":$,"uuid":$,"message":{"role":$,"content":[`+block+`]}}`, values...)
	}
	hook := func(fields string, values ...string) string {
		return jsonLine(`{"session_id":$,"cwd":$,"prompt_id":$,"transcript_path":$,`+fields+`}`,
			append([]string{e.session, e.dir, e.turn, transcript}, values...)...)
	}
	const text, result = `{"type":"text","text":$}`, `{"type":"tool_result","tool_use_id":$,"content":$}`
	return jsonLine(`{"type":"mode","sessionId":$}`, e.session), func(output string) [4]step {
		t := e.turnText()
		return [4]step{
			{record("user", text, t.prompt), hook(`"hook_event_name":"UserPromptSubmit","prompt":$`, t.prompt)},
			{
				record("assistant", `{"type":"tool_use","id":$,"name":"Bash","input":{"command":$}}`, t.commandID, t.command) + record("user", result, t.commandID, output),
				hook(`"hook_event_name":"PostToolUse","tool_name":"Bash","tool_use_id":$,"tool_input":{"command":$},"tool_response":{"stdout":$}`, t.commandID, t.command, output),
			},
			{
				record("assistant", `{"type":"tool_use","id":$,"name":"Write","input":{"file_path":$,"content":$}}`, t.editID, t.path, t.code) + record("user", result, t.editID, "ok"),
				hook(`"hook_event_name":"PostToolUse","tool_name":"Write","tool_use_id":$,"tool_input":{"file_path":$,"content":$}`, t.editID, t.path, t.code),
			},
			{record("assistant", text, t.reply), hook(`"hook_event_name":"Stop","last_assistant_message":$`, t.reply)},
		}
	}
}

func codexVoice(e *events, transcript string) (string, func(string) [4]step) {
	event := func(fields string, values ...string) string {
		return jsonLine(`{"timestamp":$,"type":"event_msg","payload":{"turn_id":$,`+fields+`}}`, append([]string{now(), e.turn}, values...)...)
	}
	item := func(fields string, values ...string) string {
		return event(`"type":"item_completed","item":{`+fields+`}`, values...)
	}
	hook := func(fields string, values ...string) string {
		return jsonLine(`{"session_id":$,"cwd":$,"turn_id":$,"transcript_path":$,`+fields+`}`,
			append([]string{e.session, e.dir, e.turn, transcript}, values...)...)
	}
	const call = `"hook_event_name":"PostToolUse","tool_name":$,"tool_use_id":$,"tool_input":{"command":$},"tool_response":$`
	header := jsonLine(`{"timestamp":$,"type":"session_meta","payload":{"id":$,"cwd":$,"history_mode":"paginated"}}`, now(), e.session, e.dir)
	return header, func(output string) [4]step {
		t := e.turnText()
		return [4]step{
			{event(`"type":"task_started"`) + item(`"type":"UserMessage","content":[{"text":$}]`, t.prompt), hook(`"hook_event_name":"UserPromptSubmit","prompt":$`, t.prompt)},
			{
				item(`"type":"CommandExecution","id":$,"command":["bash","-lc",$],"exit_code":0,"aggregated_output":$`, t.commandID, t.command, output),
				hook(call, "Bash", t.commandID, t.command, output),
			},
			{
				item(`"type":"FileChange","id":$,"status":"completed","changes":{$:{"type":"add","content":$}}`, t.editID, t.path, t.code),
				hook(call, "apply_patch", t.editID, "*** Add File: "+t.path+"\n+"+t.code+"\n", "Success."),
			},
			{
				item(`"type":"AgentMessage","phase":"final_answer","content":[{"text":$}]`, t.reply),
				hook(`"hook_event_name":"Stop","last_assistant_message":$`, t.reply),
			},
		}
	}
}

func geminiVoice(e *events, transcript string) (string, func(string) [4]step) {
	check(os.WriteFile(filepath.Join(transcript, "..", "..", ".project_root"), []byte(e.dir), 0o600))
	message := func(role, text string) string {
		return jsonLine(`{"id":$,"timestamp":$,"type":$,"content":$}`, e.uuid(), now(), role, text)
	}
	hook := func(fields string, values ...string) string {
		return jsonLine(`{"session_id":$,"cwd":$,"transcript_path":$,"timestamp":$,`+fields+`}`,
			append([]string{e.session, e.dir, transcript, now()}, values...)...)
	}
	// A call is written when it is scheduled, and again after its hook.
	call := func(id, tool, args, output string) (scheduled step, finished string) {
		written := func(status string) string {
			return jsonLine(`{"id":$,"timestamp":$,"type":"gemini","toolCalls":[{"id":$,"name":$,"status":$,"timestamp":$,"result":[{"functionResponse":{"response":{"output":$}}}],"args":`,
				id+"m", now(), id, tool, status, now(), map[string]string{"success": output}[status])
		}
		end := strings.TrimSpace(args) + "}]}\n"
		payload := strings.TrimSuffix(hook(`"hook_event_name":"AfterTool","tool_name":$,"tool_response":{"llmContent":$}`, tool, output), "}\n") + `,"tool_input":` + args + "}"
		return step{strings.TrimSpace(written("scheduled")) + end, payload}, strings.TrimSpace(written("success")) + end
	}
	return jsonLine(`{"sessionId":$,"projectHash":"0"}`, e.session), func(output string) [4]step {
		t := e.turnText()
		command, commandEnd := call(t.commandID, "run_shell_command", jsonLine(`{"command":$}`, t.command),
			"Output: "+output+"\nProcess Group PGID: 7")
		edit, editEnd := call(t.editID, "write_file", jsonLine(`{"file_path":$,"content":$}`, t.path, t.code), "ok")
		return [4]step{
			{"", hook(`"hook_event_name":"BeforeAgent","prompt":$`, t.prompt)},
			{message("user", t.prompt) + command.lines, command.payload},
			{commandEnd + edit.lines, edit.payload},
			{editEnd + message("gemini", t.reply), hook(`"hook_event_name":"AfterAgent","prompt_response":$`, t.reply)},
		}
	}
}

// opencodeVoice has no transcript: the plugin sends everything.
func opencodeVoice(e *events, _ string) (string, func(string) [4]step) {
	send := func(sort, fields string, values ...string) step {
		return step{
			payload: jsonLine(`{"opencode":$,"session":$,"turn":$,"cwd":$,`+fields+`}`,
				append([]string{sort, e.session, e.turn, e.dir}, values...)...),
		}
	}
	return "", func(output string) [4]step {
		t := e.turnText()
		return [4]step{
			send("prompt", `"parts":[{"type":"text","text":$}]`, t.prompt),
			send("tool", `"part":{"tool":"bash","callID":$,"state":{"status":"completed","input":{"command":$},"output":$,"metadata":{"exit":0}}}`, t.commandID, t.command, output),
			send("tool", `"part":{"tool":"write","callID":$,"state":{"status":"completed","input":{"filePath":$,"content":$}}}`, t.editID, t.path, t.code),
			send("reply", `"text":$`, t.reply),
		}
	}
}
