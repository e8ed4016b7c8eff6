// Runs a notebook's cells one at a time, so that work is saved first, Run All goes past a failure, and Stop stops.
import { CHECKED, gradeId, inputsOf, text } from "../../../_static/work/notebook.js";

const STOP_SECONDS = 4; // then a restart is offered
const STOP_ADDRESS = "application/x-mclib-stop"; // in_kernel.py sends one as each cell starts
const MOST_POINTS = "application/x-mclib-points"; // and these as it ends, by the grader's own rule
const NOT_CHECKED = "Not checked, because the cell with your answer has an error. Mend it, and run this check again.";

// Enough of a cell's JSON for the functions of notebook.js, without the cost of its outputs.
const outline = ({ sharedModel }) => ({ source: sharedModel.getSource(), metadata: sharedModel.getMetadata() });

export class Runner {
  // `stamp` is the sheet's, if the notebook is one. `runCell` is Jupyter's.
  constructor(panel, stamp, runCell) {
    Object.assign(this, { panel, stamp, runCell, queue: Promise.resolve(), waiting: new Set(), defined: new Map() });
    const { sessionContext, model } = panel.context;
    sessionContext.iopubMessage.connect((_, { content }) => {
      this.stopAddress = content.data?.[STOP_ADDRESS] ?? this.stopAddress;
      this.most = content.data?.[MOST_POINTS] ?? this.most;
      if (this.stopping) URL.revokeObjectURL(this.stopAddress);
    });
    sessionContext.statusChanged.connect((_, status) => /restarting|dead/.test(status) && this.forget());
    sessionContext.kernelChanged.connect((_, { oldValue }) => oldValue && this.forget());
    model.contentChanged.connect(() => {
      this.marking ??= requestAnimationFrame(() => this.markOutdated());
    });
    this.markOutdated();
  }

  forget() {
    this.defined.clear();
    this.dropWaiting();
    this.finish();
  }

  dropWaiting() {
    for (const { cell } of this.waiting) if (!cell.isDisposed) cell.model.executionState = "idle";
    this.waiting.clear();
  }

  finish() {
    clearTimeout(this.stopping);
    this.stopping = undefined;
    this.isRunning = false;
    mcNotices.hide("stopping");
  }

  // The kernel asks four times a second whether its address still leads anywhere.
  stop() {
    this.dropWaiting();
    if (!this.isRunning || this.stopping) return;
    URL.revokeObjectURL(this.stopAddress);
    const words = "This cell does not stop. A restart ends it, and forgets your variables. Your text is saved.";
    const actions = { "Restart Python": () => this.panel.sessionContext.restartKernel() };
    this.stopping = setTimeout(() => mcNotices.show("stopping", words, { actions, urgent: true }), STOP_SECONDS * 1000);
  }

  run(options) {
    if (options.cell.model.type !== "code") return this.runCell(options);
    this.waiting.add(options);
    options.cell.model.executionState = "running";
    const done = this.queue.then(async () => {
      await this.panel.context.save();
      if (!this.waiting.delete(options) || options.cell.isDisposed) return false;
      this.isRunning = true;
      try {
        const passed = await this.runWithAnswers(options);
        if (!passed && !this.stamp) this.dropWaiting(); // outside a sheet, an error ends Run All as usual
        return passed;
      } finally {
        if (!options.cell.isDisposed) options.cell.model.executionState = "idle";
        this.finish();
      }
    });
    this.queue = done.catch(() => {});
    return done;
  }

  async runOne(options) {
    const { model } = options.cell;
    const source = model.sharedModel.getSource();
    this.defined.delete(model);
    const passed = await this.runCell(options).catch((error) => {
      if (!error.message.startsWith("KernelReplyNotOK")) throw error;
      return false;
    });
    if (passed) this.defined.set(model, source);
    return passed;
  }

  taskOf(check) {
    return this.stamp?.tasks.find(({ checks }) => checks.includes(gradeId(check)));
  }

  inputs(check) {
    return inputsOf(check, this.taskOf(check), [...this.panel.model.cells].map(outline), this.stamp.checks);
  }

  // A check must judge the answer on the page, and not an older one that the kernel remembers.
  async runWithAnswers(options) {
    const { cell } = options;
    const task = this.taskOf(outline(cell.model));
    if (!task) return this.runOne(options);
    const inputs = this.inputs(outline(cell.model));
    const { widgets } = this.panel.content;
    const isAnswer = ({ model }) => model.type === "code" && task.answers.includes(gradeId(outline(model)));
    const answers = widgets.slice(0, widgets.indexOf(cell)).filter(isAnswer);
    // Of an answer in several cells, an early one must not overrule a later one.
    const first = answers.findIndex(({ model }) => this.defined.get(model) !== text(outline(model)));
    cell.model.deleteMetadata(CHECKED);
    let passed = true;
    for (const answer of first < 0 ? [] : answers.slice(first)) passed &&= await this.runOne({ ...options, cell: answer });
    this.most = 0;
    if (passed) passed = await this.runOne(options);
    else {
      cell.model.clearExecution();
      cell.model.outputs.add({ output_type: "error", ename: "NotChecked", evalue: NOT_CHECKED, traceback: [NOT_CHECKED] });
    }
    // A check that a restart cut off has neither passed nor failed.
    if (!cell.isDisposed && (passed || cell.model.toJSON().outputs.some(({ output_type }) => output_type === "error"))) {
      cell.model.setMetadata(CHECKED, { inputs, most: this.most });
    }
    return passed;
  }

  // The feedback stays in sight while the student mends an answer, but no longer passes for a verdict.
  markOutdated() {
    this.marking = undefined;
    if (!this.stamp || this.panel.isDisposed) return;
    const cells = [...this.panel.model.cells].map(outline);
    this.panel.content.widgets.forEach((widget, position) => {
      const [check, task] = [cells[position], this.taskOf(cells[position])];
      const isShown = task && widget.model.outputs?.length > 0 && widget.model.executionState !== "running";
      widget.toggleClass("course-outdated", Boolean(isShown) && check.metadata[CHECKED]?.inputs !== inputsOf(check, task, cells, this.stamp.checks));
    });
  }
}
