// A projection's scores in plain words. Each tooltip gives the name that `projector-export compare` prints.
import { el, percent } from "./dom.js";

export function scoreLines(scores, neighbors, trueAgreement) {
  const { recall, trustworthiness, global_structure: global, label_agreement: agreement } = scores;
  if (recall === undefined) return ["not scored"];
  const score = (title, before, figure, after) => el("span", { title }, before, el("b", {}, figure), after);
  const headline = score(
    `recall: how many of a point's ${neighbors} nearest in the original space are also its ${neighbors} nearest here`,
    "keeps ",
    percent(recall, recall < 0.01 ? 1 : 0),
    " of true neighbours",
  );
  const others = [
    score(
      "trustworthiness: whether points that look close are close. 1 is best; chance gives 0.5",
      "Near is near ",
      trustworthiness.toFixed(2),
    ),
    score(
      "global_structure: whether longer distances here are longer in truth. 1 is best; chance gives 0",
      "Far is far ",
      global.toFixed(2),
    ),
    agreement !== undefined &&
      score(
        `label_agreement: neighbours here that share a point's label. Of true neighbours, ${percent(trueAgreement)} do`,
        "Same label ",
        percent(agreement),
      ),
  ];
  return [headline, el("p", {}, others)];
}
