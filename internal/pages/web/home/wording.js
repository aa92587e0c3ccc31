const homeEnglish = {
  locale: "en",
  otherLanguage: { name: "中文", tag: "zh-CN" },
  playground: "Playground",
  admin: "admin",

  welcome: "Daily sign-in calendars and streaks",
  welcomeText: "This page shows the calendar of the user that a token names. Make a token on the machine that runs streakd, with the same data folder or secret:",
  adminHint: "Add --admin to see other users and the reports too.",
  fromSource: "From a checkout: go run . token demo",
  tokenLabel: "Then paste it here",
  open: "Open",
  renewTitle: "Get a new token",
  renewText: "The server did not accept this token. Make another on the machine that runs streakd:",

  queryTitle: "The query behind this page",
  queryHint: "Edit it; Ctrl+Enter runs it.",
  query: "Query",
  variables: "Variables",
  response: "Response",
  run: "Run",
  reset: "Reset",
  badVariables: "The variables must be a JSON object.",

  lookUpLabel: "Look up a user by id",
  lookUp: "Look up",
  viewing: "Read-only view of",
  backToOwn: "Back to my calendar",
  activity: "Daily active users",
  activityNote: "Users who signed in on each of the last 30 days",
  retention: "Retention",
  retentionNote: "Of each day’s users, the share who signed in again N days later",
  afterDays: (/** @type {number} */ days) => `Day ${days}`,
  date: "Date",
  users: "Users",
  asTable: "Show as a table",
  noActivity: "Nobody has signed in during this period.",
  needsDatabase: "Reports need a database, and this server runs without one.",
  reportsFailed: "The reports could not be loaded:",
  loadingReports: "Loading the reports…",
};

/** @typedef {typeof homeEnglish} Wording */

/** @type {Wording} */
const homeChinese = {
  locale: "zh-CN",
  otherLanguage: { name: "English", tag: "en" },
  playground: "调试台",
  admin: "管理员",

  welcome: "每日签到日历与连签",
  welcomeText: "本页显示令牌对应用户的签到日历。请在运行 streakd 的机器上，使用相同的数据目录或密钥生成令牌：",
  adminHint: "加上 --admin 还可以查看其他用户和报表。",
  fromSource: "从源码运行：go run . token demo",
  tokenLabel: "然后粘贴到这里",
  open: "打开",
  renewTitle: "获取新令牌",
  renewText: "服务器未接受此令牌。请在运行 streakd 的机器上重新生成：",

  queryTitle: "本页使用的查询",
  queryHint: "可直接编辑，Ctrl+Enter 运行。",
  query: "查询",
  variables: "变量",
  response: "响应",
  run: "运行",
  reset: "还原",
  badVariables: "变量必须是 JSON 对象。",

  lookUpLabel: "按 ID 查找用户",
  lookUp: "查找",
  viewing: "正在以只读方式查看",
  backToOwn: "返回我的日历",
  activity: "日活跃用户",
  activityNote: "最近 30 天每天签到的用户数",
  retention: "留存率",
  retentionNote: "当天签到的用户中，N 天后再次签到的比例",
  afterDays: (days) => (days === 1 ? "次日" : `${days} 日`),
  date: "日期",
  users: "用户数",
  asTable: "以表格显示",
  noActivity: "这段时间内没有用户签到。",
  needsDatabase: "报表需要数据库，而此服务器未配置数据库。",
  reportsFailed: "报表加载失败：",
  loadingReports: "正在加载报表…",
};

/** @param {string} language a BCP 47 tag @returns {Wording} */
export function wordingFor(language) {
  return /^zh\b/i.test(language) ? homeChinese : homeEnglish;
}
