// The page server's entry: `node server.mjs launch|serve CONFIG_FOLDER HOST:PORT IDLE_SECONDS`.
// The plugin runs `launch`, which starts `serve` in the background unless it is running, and prints a `Launch`.
import { launch } from './launch.ts'
import { serve } from './serve.ts'

const [role, configFolder = '', address = '', idleSeconds = ''] = process.argv.slice(2)

if (role === 'serve') serve(configFolder, address, Number(idleSeconds) * 1000)
else console.log(JSON.stringify(await launch(configFolder, address, idleSeconds)))
