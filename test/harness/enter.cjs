// The first process in the sandbox. It joins the sandbox's own loopback to the scripted API's socket, then runs the
// command as the wanted user. When it ends, so does every other.
const { spawn } = require('node:child_process')
const { connect, createServer } = require('node:net')
const { signals } = require('node:os').constants

const [user, program, ...args] = process.argv.slice(2)

connect('/bench/power.sock')
  .on('error', () => {})
  .on('close', () => process.exit(137))
  .resume()

createServer({ noDelay: true }, (inside) => {
  const outside = connect('/bench/api.sock')
  inside.pipe(outside).pipe(inside)
  inside.on('error', () => outside.destroy()).on('close', () => outside.destroy())
  outside.on('error', () => inside.destroy())
}).listen(8787, '127.0.0.1', () => {
  // Ctrl-C in a terminal is the command's to handle.
  process.on('SIGINT', () => {})
  const ids = user === 'same' ? {} : { uid: Number(user), gid: Number(user) }
  spawn(program, args, { stdio: 'inherit', ...ids })
    .on('exit', (code, signal) => process.exit(code ?? 128 + signals[signal]))
    .on('error', (error) => {
      console.error(error.message)
      process.exit(127)
    })
})
