// Each becomes a `udf` that can be read and edited. Names from the export reach it as `self.arguments`, never as code.
import * as v from "valibot";
import { blankOr, count, ExportError, name, orVariable } from "../fields.ts";
import { type Context, type Step, type Translation, translation } from "../translation.ts";

/** By what follows `Sklearn` in the operator's type: the module, the estimator, and the model's name. */
const CLASSIFIERS = {
  AdaptiveBoosting: ["ensemble", "AdaBoostClassifier", "Adaptive Boosting"],
  Bagging: ["ensemble", "BaggingClassifier", "Bagging"],
  BernoulliNaiveBayes: ["naive_bayes", "BernoulliNB", "Bernoulli Naive Bayes"],
  ComplementNaiveBayes: ["naive_bayes", "ComplementNB", "Complement Naive Bayes"],
  DecisionTree: ["tree", "DecisionTreeClassifier", "Decision Tree"],
  DummyClassifier: ["dummy", "DummyClassifier", "Dummy Classifier"],
  ExtraTree: ["tree", "ExtraTreeClassifier", "Extra Tree"],
  ExtraTrees: ["ensemble", "ExtraTreesClassifier", "Extra Trees"],
  GaussianNaiveBayes: ["naive_bayes", "GaussianNB", "Gaussian Naive Bayes"],
  GradientBoosting: ["ensemble", "GradientBoostingClassifier", "Gradient Boosting"],
  KNN: ["neighbors", "KNeighborsClassifier", "K-nearest Neighbors"],
  LinearSVM: ["svm", "LinearSVC", "Linear Support Vector Machine"],
  LogisticRegression: ["linear_model", "LogisticRegression", "Logistic Regression"],
  LogisticRegressionCV: ["linear_model", "LogisticRegressionCV", "Logistic Regression Cross Validation"],
  MultiLayerPerceptron: ["neural_network", "MLPClassifier", "Multi-layer Perceptron"],
  MultinomialNaiveBayes: ["naive_bayes", "MultinomialNB", "Multinomial Naive Bayes"],
  NearestCentroid: ["neighbors", "NearestCentroid", "Nearest Centroid"],
  PassiveAggressive: ["linear_model", "PassiveAggressiveClassifier", "Passive Aggressive"],
  Perceptron: ["linear_model", "Perceptron", "Linear Perceptron"],
  ProbabilityCalibration: ["calibration", "CalibratedClassifierCV", "Probability Calibration"],
  RandomForest: ["ensemble", "RandomForestClassifier", "Random Forest"],
  Ridge: ["linear_model", "RidgeClassifier", "Ridge Regression"],
  RidgeCV: ["linear_model", "RidgeClassifierCV", "Ridge Regression Cross Validation"],
  SDG: ["linear_model", "SGDClassifier", "Stochastic Gradient Descent"],
  SVM: ["svm", "SVC", "Support Vector Machine"],
} as const;

type Estimator = readonly [module: string, estimator: string, modelName: string];

/** A step of a pipeline: its module, its class, and its arguments. */
type Stage = readonly [module: string, kind: string, values?: string];

const CLASS_SCORES = `
print("Overall Accuracy:", round(metrics.accuracy_score(truth, predicted), 4))
labels = sorted(set(truth.tolist()))
scores = metrics.precision_recall_fscore_support(truth, predicted, labels=labels, zero_division=0)
for label, precision, recall, f1, _ in zip(labels, *scores):
    print(f"Class {label!r} - F1: {f1:.4f}, Precision: {precision:.4f}, Recall: {recall:.4f}")`;

const FIT_SCORES = `
error, r2 = metrics.mean_absolute_error(truth, predicted), metrics.r2_score(truth, predicted)
print(f"MAE: {error:.4f}, R2: {r2:.4f}")`;

interface Trainer {
  readonly stages: readonly Stage[];
  readonly modelName: string;
  /** What it prints of its test rows. Without it, there is no port for them. */
  readonly scores: string | undefined;
  readonly values: object;
}

function trainer({ stages, modelName, scores, values }: Trainer, { input }: Context): Step[] {
  const test = `
            return
        predicted = self.model.predict(features)${scores?.replaceAll("\n", "\n        ")}`;
  const code = `from pytexera import *
from sklearn import metrics, pipeline
${stages.map(([module, kind]) => `from sklearn.${module} import ${kind}`).join("\n")}

class Train(UDFTableOperator):
    def process_table(self, table, port):
        target, text = self.arguments["target"], self.arguments.get("text")
        truth = table[target]
        features = table[text] if text else table.drop(columns=target)
        if port == 0:
            stages = [${stages.map(([, kind, given = ""]) => `${kind}(${given})`).join(", ")}]
            self.model = pipeline.make_pipeline(*stages).fit(features, truth)
            self.model.text_column_ = text${scores ? test : ""}
        yield {"model_name": "${modelName}", "model": self.model}
`;
  const inputs = scores ? { input: [input(0), input(1)], ports: [0, 1] } : { input: input() };
  const columns = Object.entries({ model_name: "text", model: "binary" });
  return [{ type: "udf", ...inputs, code, arguments: values, keepColumns: false, columns }];
}

function pipelineOf([module, estimator, modelName]: Estimator, scores?: string): Translation {
  return translation(
    {
      target: name,
      countVectorizer: blankOr(v.boolean(), false),
      text: blankOr(v.unknown()),
      tfidfTransformer: blankOr(v.boolean(), false),
    },
    ({ target, countVectorizer, text, tfidfTransformer }, context) => {
      const [column, ...more] = [text].flat();
      if (countVectorizer && (typeof column !== "string" || more.length > 0))
        throw new ExportError('"text" must name the one column to vectorize');
      const stages: Stage[] = [[module, estimator]];
      if (tfidfTransformer) stages.unshift(["feature_extraction.text", "TfidfTransformer"]);
      if (countVectorizer) stages.unshift(["feature_extraction.text", "CountVectorizer"]);
      const values = { target, ...(countVectorizer && { text: column }) };
      return trainer({ stages, modelName, scores, values }, context);
    },
  );
}

const linearRegression = translation(
  { target: name, degree: blankOr(orVariable(count), 1) },
  (values, context) => {
    const stages: Stage[] = [
      ["preprocessing", "PolynomialFeatures", 'int(self.arguments["degree"])'],
      ["linear_model", "LinearRegression"],
    ];
    return trainer({ stages, modelName: "LinearRegression", scores: FIT_SCORES, values }, context);
  },
);

const PREDICT = `from pytexera import *

class Predict(UDFTableOperator):
    def process_table(self, table, port):
        column, truth = self.arguments["model"], self.arguments.get("truth")
        if port == 0:
            self.model = table[column].iloc[-1] if len(table) else None
            return
        if len(table) == 0:
            return
        if not hasattr(self.model, "predict"):
            raise ValueError(f"the column {column!r} holds no model that was made in this run")
        features = table.drop(columns=truth) if truth else table
        if text := getattr(self.model, "text_column_", None):
            features = table[text]
        elif hasattr(self.model, "feature_names_in_"):
            features = features[list(self.model.feature_names_in_)]
        predicted = self.model.predict(features)
        table[self.arguments["result"]] = predicted if truth else [str(each) for each in predicted]
        yield table
`;

const prediction = translation(
  {
    "Model Attribute": blankOr(name, "model"),
    "Output Attribute Name": blankOr(name, "prediction"),
    "Ground Truth Attribute Name to Ignore": blankOr(name),
  },
  (properties, { input }) => {
    const { "Model Attribute": model, "Output Attribute Name": result } = properties;
    const truth = properties["Ground Truth Attribute Name to Ignore"];
    return [
      {
        type: "udf",
        input: [input(0), input(1)],
        ports: [0, 1],
        code: PREDICT,
        arguments: { model, result, ...(truth && { truth }) },
        keepColumns: 1,
        columns: [[result, truth ? { like: truth } : "text"]],
      },
    ];
  },
);

/** Those that only train have one input, and say so in the model's name. */
const training = ([module, estimator, modelName]: Estimator): Translation =>
  pipelineOf([module, estimator, `Training: ${modelName}`]);

export const sklearnOperators: readonly (readonly [string, Translation])[] = [
  ...Object.entries(CLASSIFIERS).flatMap(([type, estimator]) => [
    [`Sklearn${type}`, pipelineOf(estimator, CLASS_SCORES)] as const,
    [`SklearnTraining${type}`, training(estimator)] as const,
  ]),
  ["SklearnLinearRegression", linearRegression],
  ["SklearnTrainingLinearRegression", training(["linear_model", "LinearRegression", "Linear Regression"])],
  ["SklearnPrediction", prediction],
];
