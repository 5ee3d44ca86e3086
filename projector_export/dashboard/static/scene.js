// One version of a run, or of two: the server's overview, and the means to ask for more.
import { ask, askForFile } from "./server.js";

export async function openScene(runs, { run, other, id }) {
  if (run === undefined) throw new Error("There is no run here yet. Make one with: projector-export export mnist-5k");
  const alone = { run, version: runs.get(run) ?? "" };
  if (other === undefined) return load(alone);
  try {
    return await load({ ...alone, other, otherVersion: runs.get(other) ?? "", ...(id !== undefined && { id }) });
  } catch (error) {
    return { ...(await load(alone)), pairProblem: `Cannot show ${other} beside ${run}. ${error.message}` };
  }
}

async function load(query) {
  const overview = await ask("overview", query);
  const legends = new Map();
  return {
    ...overview,
    names: overview.pair ? [query.run, query.other] : [query.run],
    size: overview.rows.length,
    ask: (question, details) => ask(question, { ...query, ...details }),
    askForFile: (question, body) => askForFile(question, query, body),
    async legend(column) {
      if (!legends.has(column)) legends.set(column, { column, ...(await this.ask("legend", { column })) });
      return legends.get(column);
    },
  };
}
