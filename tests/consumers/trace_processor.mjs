// Loads a trace into Perfetto's trace processor, and prints the rows of each query as JSON.
// Usage: node trace_processor.mjs FOLDER TRACE QUERY...
// FOLDER holds the processor as Perfetto's page runs it, so this poses as a web worker.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import protobuf from "protobufjs";

const [folder, trace, ...queries] = process.argv.slice(2);
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];
const [INTEGER, REAL, STRING] = [2, 3, 4];

const Stream = protobuf
  .parse(
    `syntax = "proto2";
     message Stream { repeated Call calls = 1; }
     message Call {
       optional int64 sequence = 1; optional int32 method = 2; optional string fatal = 5;
       optional bytes data = 101; optional Query query = 103;
       optional Appended appended = 201; optional Result result = 203;
     }
     message Query { optional string sql = 1; }
     message Appended { optional string error = 2; }
     message Result {
       repeated string columns = 1; optional string error = 2; repeated Batch batches = 3;
     }
     message Batch {
       repeated int32 kinds = 1 [packed = true]; repeated int64 integers = 2 [packed = true];
       repeated double reals = 3 [packed = true]; optional string strings = 5;
     }`,
  )
  .root.lookupType("Stream");

async function startProcessor(port) {
  Object.assign(globalThis, {
    self: globalThis,
    location: { href: "" },
    importScripts() {},
    XMLHttpRequest: class {
      open(_, name) {
        this.response = readFileSync(join(folder, name));
      }
      send() {}
    },
  });
  runInThisContext(readFileSync(join(folder, "engine_bundle.js"), "utf8"));
  await new Promise(setImmediate);
  globalThis.onmessage({ data: port });
}

const received = [];
const port = { postMessage: (bytes) => received.push(bytes) };
let sequence = 0;

function call(method, fields = {}) {
  port.onmessage({
    data: Stream.encode({ calls: [{ sequence: sequence++, method, ...fields }] }).finish(),
  });
  const { calls } = Stream.decode(Buffer.concat(received.splice(0)));
  for (const { fatal, appended, result } of calls) {
    const error = fatal || appended?.error || result?.error;
    if (error) throw new Error(error);
  }
  return calls;
}

function rowsOf(sql) {
  const results = call(QUERY, { query: { sql } }).map((answer) => answer.result);
  const cells = results
    .flatMap((result) => result.batches)
    .flatMap((batch) => {
      const values = {
        [INTEGER]: batch.integers.map(Number).values(),
        [REAL]: batch.reals.values(),
        [STRING]: batch.strings.split("\0").values(),
      };
      return batch.kinds.map((kind) => values[kind]?.next().value ?? null);
    });
  const width = results[0].columns.length;
  return Array.from({ length: cells.length / width }, (_, row) =>
    cells.slice(row * width, (row + 1) * width),
  );
}

await startProcessor(port);
call(APPEND, { data: readFileSync(trace) });
call(FINALIZE);
process.stdout.write(JSON.stringify(queries.map(rowsOf)));
