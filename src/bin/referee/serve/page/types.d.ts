// What the server sends; see ../views.rs and ../history.rs.

interface Summary {
  key: string;
  id: string;
  name: string;
  status: string;
  score: number | null;
  /** The names of the rows that are marked. The empty one is the work as a whole. */
  marked: string[];
  items: string[];
  faults: string[];
  isOutdated: boolean;
}

interface ManualRow {
  name: string;
  score: number | null;
  max_score: number;
}

interface Item {
  item: string;
  row: string;
  text: string;
  points: number;
}

interface Fault {
  key: string;
  title: string;
  message: string;
  call: string;
  count: number;
  lost: number;
  comment: string;
  cost: number | null;
}

interface ClassView {
  version: number;
  seen: number;
  assignment: string;
  rows: ManualRow[];
  items: Item[];
  functions: string[];
  questions: number;
  similar: string | null;
  students: Summary[];
  faults: Fault[];
  lapsed: { fault: string; title: string; comment: string; cost: number | null }[];
}

interface Finding {
  title: string;
  subject: string;
  fault: string;
  lost: number;
  isHidden: boolean;
  messages: string[];
  rule: string | null;
  places: { file: string; line: number; text: string; isAtFault: boolean }[];
  finding: { arguments?: string; counterexample?: string; expected?: string; actual?: string };
}

interface LineComment {
  id: string;
  file: string;
  line: number | null;
  source: string;
  text: string;
  who: string;
}

interface HistoryLine {
  id: string;
  at: string;
  who: string;
  student: string | null;
  text: string;
  isUndone: boolean;
  canBeUndone: boolean;
}

interface StudentView {
  summary: Summary;
  seen: number;
  work: string | null;
  error: string | null;
  score: number | null;
  outOf: number;
  rows: ManualRow[];
  open: string[];
  numbers: Record<string, number | undefined>;
  reviewed: string[];
  comment: string;
  comments: LineComment[];
  adjustments: { cause: string; reason: string }[];
  notes: string[];
  findings: Finding[];
  files: { name: string; text: string }[];
  history: HistoryLine[];
}

interface Part {
  id: string;
  text: string;
  subject: string;
  call: string | null;
  solution: string | null;
  cause: string | null;
  comment: string | null;
  suggested: string | null;
  count: number;
  student: string | null;
  given: { call: string | null; expected: string | null; actual: string; count: number; student: string }[];
}

interface Question {
  id: string;
  text: string;
  count: number;
  suggested: string | null;
  parts: Part[];
}

interface Saved {
  entry: string | null;
  version: number;
  warning: string | null;
  student: StudentView | null;
}

interface Pulse {
  version: number;
  others: { who: string; student: string | null }[];
  hindrance: string | null;
}
