// Written by `backtrail init`, which also replaces and removes it. It passes events to the binary, and adds what that prints.
import { spawn } from "node:child_process"

const COMMAND = []
const TIMEOUT_MS = 5000

// The client waits for each handler without limit, so this always resolves, and in time.
const run = (payload) => new Promise((resolve) => {
  const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
  const timer = setTimeout(() => {
    end("")
    child.kill("SIGKILL")
    child.stdout?.destroy()
  }, TIMEOUT_MS)
  const end = (text) => {
    clearTimeout(timer)
    resolve(text)
  }
  let output = ""
  child.on("error", () => end("")).on("close", (code) => end(code === 0 ? output : ""))
  child.stdout.setEncoding("utf8").on("data", (text) => { output += text }).on("error", () => {})
  child.stdin.on("error", () => {}).end(payload)
})

const words = (content) => typeof content === "string" ? content : content.filter((part) => part.type === "text")

export default function (pi) {
  const sessions = new Map()

  const on = (type, handler) => pi.on(type, async (event, context) => {
    try {
      const { cwd, sessionManager } = context
      const id = sessionManager.getSessionId()
      if (!sessions.has(id)) sessions.set(id, { advice: new Map() })
      const s = sessions.get(id)
      const send = (fields) => {
        const ctx = { cwd, sessionId: id, sessionFile: sessionManager.getSessionFile(), turn: s.turn }
        return run(JSON.stringify({ event: { type, ...fields }, ctx }))
      }
      return await handler(event, s, send, sessionManager)
    } catch {
      // Whatever went wrong, the user's turn goes on.
    }
  })

  on("message_end", async ({ message: { role, content, timestamp, stopReason } }, s, send, sessionManager) => {
    if (role !== "user" && role !== "assistant") return
    const message = { role, content: words(content), timestamp, stopReason }
    s.reply = role === "assistant" ? message : undefined
    if (s.reply) return
    s.turn = timestamp
    const isFirst = !sessionManager.getBranch().some((entry) => entry.message?.role === "assistant")
    s.briefing = await send({ message, isFirst }) || s.briefing
  })
  on("tool_result", async ({ toolName, toolCallId, input, content, details, isError }, s, send) => {
    const advice = await send({ toolName, toolCallId, input, content: toolName === "read" && !isError ? [] : words(content), details, isError })
    if (advice) s.advice.set(toolCallId, { type: "text", text: advice })
  })
  on("session_compact", async (_, s, send) => { await send() })
  on("agent_settled", async (_, s, send) => { await send({ message: s.reply }) })
  on("session_shutdown", async (_, s, send) => { await send() })

  // This works on a copy of the history, so the guide is added to every request and never stored.
  on("context", async ({ messages }, s, send) => {
    // The extension may be installed in both scopes.
    if (messages.some((message) => message.customType === "backtrail")) return
    const at = messages.findIndex((message) => message.role === "compactionSummary")
    if (at >= 0 && s.guided !== messages[at].timestamp) Object.assign(s, { guided: messages[at].timestamp, guide: await send() })
    const advised = messages.map((m) => s.advice.has(m.toolCallId) ? { ...m, content: [...m.content, s.advice.get(m.toolCallId)] } : m)
    const content = at >= 0 ? s.guide : s.briefing
    if (content) advised.splice(at + 1, 0, { role: "custom", customType: "backtrail", content, display: false, timestamp: 0 })
    return { messages: advised }
  })
}
