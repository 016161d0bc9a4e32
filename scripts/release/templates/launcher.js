#!/usr/bin/env node
// Runs the binary in this platform's package. The hooks that `backtrail init` writes run that binary directly.
const { spawn } = require("node:child_process")

function fail(message) {
  console.error(`backtrail: ${message}`)
  process.exit(1)
}

const { name, optionalDependencies } = require("./package.json")
const platform = `${process.platform}-${process.arch}`
const wanted = `${name}-${platform}`
if (!optionalDependencies[wanted]) {
  fail(`there is no binary for ${platform}; build one from {{.Address}}`)
}

let binary
try {
  binary = require.resolve(`${wanted}/bin/backtrail${process.platform === "win32" ? ".exe" : ""}`)
} catch {
  fail(`the package ${wanted} is missing; install again without --omit=optional`)
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" })
child.on("error", (error) => fail(`${binary} cannot be run: ${error.message}`))
// A terminal sends Ctrl-C to the binary itself.
process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"))
for (const signal of ["SIGTERM", "SIGHUP"]) {
  process.on(signal, () => child.kill(signal))
}
child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]))
