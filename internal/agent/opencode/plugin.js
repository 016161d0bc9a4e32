// Written by `backtrail init`, which also replaces and removes it. It passes events to the binary, and adds what that prints.
import { spawnSync } from "node:child_process"

const COMMAND = []

export const Backtrail = async ({ client, directory }) => {
  const sessions = new Map()
  // An undo deletes its messages when the next prompt comes. This holds the first of them for each session.
  const undone = new Map()

  // The client does not wait for event handlers, so each call is synchronous.
  const send = (s, kind, fields) => {
    const record = { opencode: kind, session: s.root, agent: s.agent, turn: s.turn, cwd: directory, ...fields }
    const result = spawnSync(COMMAND[0], COMMAND.slice(1), { input: JSON.stringify(record), encoding: "utf8", timeout: 10000 })
    return result.status === 0 ? result.stdout : ""
  }

  const session = async (id) => {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID
      sessions.set(id, parent ? { root: (await session(parent)).root, agent: id } : { root: id })
    }
    return sessions.get(id)
  }

  // The agent's words are its reply only if nothing follows them.
  const release = (s, kind) => {
    const endsTurn = kind === "reply" && !s.agent
    if (s.said || kind === "reply") send(s, kind, { text: s.said, requests: endsTurn ? Object.values(s.requests ?? {}) : undefined })
    if (endsTurn) s.requests = {}
    s.said = ""
  }

  const added = (message, text) => ({
    id: message.id.replace("msg_", "prt_") + "0", messageID: message.id, sessionID: message.sessionID,
    type: "text", text, synthetic: true, metadata: { backtrail: true },
  })

  const hooks = {
    "chat.message": async (input, { message, parts }) => {
      const s = await session(input.sessionID)
      Object.assign(s, { turn: message.id, began: Date.now(), compacting: false })
      const briefing = send(s, "prompt", { parts, undone: undone.get(input.sessionID) })
      undone.delete(input.sessionID)
      if (briefing) parts.push(added(message, briefing))
    },
    "experimental.text.complete": async (input, { text }) => {
      const s = await session(input.sessionID)
      release(s, "message")
      if (s.compacting) send(s, "summary", { text, covers: s.covers })
      else s.said = text
    },
    "tool.execute.after": async ({ sessionID, tool, callID, args }, { output, metadata }) => {
      const s = await session(sessionID)
      release(s, "message")
      send(s, "tool", { part: { tool, callID, state: { status: "completed", input: args, output, metadata } } })
    },
    "experimental.session.compacting": async (input) => {
      const s = await session(input.sessionID)
      if (s.said) release(s, "reply")
      Object.assign(s, { compacting: true, summarising: true })
      send(s, "compacting")
    },
    // This works on a copy of the history, so the guide is added to every request and never stored.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const [first] = messages
      const s = await session(first.info.sessionID)
      const skip = s.summarising || s.agent || !first.parts.some((part) => part.type === "compaction")
      // A fork has its parent's prompts, of which some may not have been recorded.
      if (s.summarising) s.covers = messages.filter((m) => m.info.role === "user").map((m) => ({ time: m.info.time.created, parts: m.parts.filter((part) => part.type === "text") }))
      s.compacting = s.summarising
      s.summarising = false
      if (skip) return
      if (s.guided !== first.info.id) Object.assign(s, { guided: first.info.id, guide: send(s, "compacted") })
      for (const message of messages) message.parts = message.parts.filter((part) => !part.metadata?.backtrail)
      if (s.guide) first.parts.push(added(first.info, s.guide))
    },
    event: async ({ event: { type, properties } }) => {
      const s = sessions.get(properties?.sessionID)
      if (type === "message.removed" && !(undone.get(properties.sessionID) < properties.messageID)) undone.set(properties.sessionID, properties.messageID)
      // A turn's requests, its subagents' too, go with its reply.
      const { role, id, sessionID, modelID, tokens, time } = (type === "message.updated" && properties.info) || {}
      const root = sessions.get(sessions.get(sessionID)?.root)
      if (role === "assistant" && time.created >= root?.began) root.requests = { ...root.requests, [id]: { modelID, tokens, time } }
      const state = properties?.part?.state
      if (s && type === "session.idle") release(s, "reply")
      // A failed call has no hook of its own. A fork announces old ones again.
      if (s && state?.status === "error" && state.time.end >= s.began) {
        release(s, "message")
        send(s, "tool", { part: properties.part })
      }
    },
  }

  // An error in a hook would fail the user's turn.
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, (...args) => hook(...args).catch(() => {})]))
}
