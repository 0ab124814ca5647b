# English entries match whole words. Chinese has no spaces, so the longest entry at a place wins,
# and `ignore` holds the longer words that merely contain a shorter entry.

build: [
  build, building, create, creating, develop, developing, generate, generating, implement, implementing,
  make a, make an, new project,
  从零, 新项目, 写一个, 写个, 做一个, 做个, 做出, 创建, 搭建, 构建, 开发, 生成, 实现, 上线, 落地,
  從零, 新專案, 寫一個, 寫個, 做一個, 做個, 創建, 建立, 構建, 開發, 實現, 實作, 上線,
]
fix: [
  debug, debugging, diagnose, fix, fixing, maintain, maintaining, refactor, refactoring,
  repair, repairing, review, reviewing, troubleshoot,
  排查, 调试, 修复, 修一下, 修好, 修正, 审查, 维护, 重构, 优化, 迁移, 升级, 兼容,
  調試, 除錯, 修復, 審查, 維護, 重構, 優化, 遷移, 升級, 相容,
]
# What a fault looks like. These count as fix words, except after a request for something new.
symptom: [
  break, breaks, broke, broken, is blank, is missing, is off, bug, buggy, bugs, crash, crashed, crashes, crashing, deadlock, deadlocks, error, errors,
  exception, fail, failed, failing, fails, failure, failures, flaky, freezes, garbled, hangs, incorrect, incorrectly,
  leak, leaking, leaks, nothing happens, panics, regression, segfault, segfaults, stuck, throws, timed out, times out,
  timing out, too slow, wrong,
  为什么, 报错, 出错, 错误, 错了, 异常, 故障, 崩溃, 崩了, 挂了, 坏了, 闪退, 卡死, 卡住, 白屏, 乱码, 失败, 失效, 超时, 泄漏, 死锁,
  有问题, 出问题, 出了问题, 不对, 不正确, 不正常, 不生效, 不工作, 不显示, 不能用, 没反应, 没有反应, 太慢, 怎么回事,
  為什麼, 報錯, 出錯, 錯誤, 錯了, 異常, 崩潰, 壞了, 閃退, 亂碼, 失敗, 逾時, 有問題, 出問題, 不對, 不正確, 沒反應,
]
# What gets built. These count as build words, except beside a fault or of a thing that exists.
thing: [工具, 脚本, 应用, 游戏, 网页, 网站, 腳本, 應用, 遊戲, 網頁, 網站]
# These ask for something new, but choose no band.
addition: [add, write, 添加, 增加, 新增, 加上, 加个, 加一个, 编写, 加個, 加一個, 編寫]
complex: [
  analyse, analyze, architecture, comprehensive, design, detailed, optimise, optimize, overview, refactor,
  refactoring, survey, system,
  分析, 架构, 全面, 设计, 详细, 优化, 重构, 系统, 架構, 設計, 詳細, 優化, 重構, 系統,
]
ignore: [
  the build, my build, our build, this build, ci build, error handling, bug tracker, 错误处理, 异常处理,
  line break, line breaks, page break, break down, operating system, file system,
  开发者, 开发环境, 开发人员, 离开, 生成器, 生成的, 发生, 产生, 学生, 工具栏, 工具条, 响应, 对应, 相应, 适应, 反应, 应用到,
  其实, 确实, 机构, 结构, 线上, 马上, 以上, 导出, 输出, 安全, 完全, 部分, 操作系统, 文件系统,
  開發者, 開發環境, 工具列, 對應, 其實, 結構, 輸出,
]

# These choose no band. They tell a task from chat, and a new task from more of the same.
work: [
  add, can you, change, check, convert, could you, delete, find, help, look at, move, please, remove, rename,
  run, test, update, write,
  帮我, 请, 添加, 增加, 修改, 删除, 检查, 运行, 更新, 看看, 看一下, 处理, 幫我, 請, 刪除, 檢查, 新增,
]
follow_up: [
  again, also, as well, carry on, continue, go ahead, go on, instead, it, same, still, that, them, those, too,
  继续, 还是, 还有, 仍然, 再, 也, 它, 刚才, 上面, 繼續, 還是, 還有, 剛才,
]
# A message that starts with one of these answers the model, or winds up its work.
reply: [
  ah, alright, and, but, commit, hm, hmm, "no", nope, ok, okay, push, seems, wait, yeah, yep, "yes",
  好, 对, 不对, 不是, 但是, 可是, 那, 提交, 對, 不對,
]
fresh: [
  new task, next task, another task, different task, unrelated, something else,
  新任务, 下一个任务, 另一个任务, 换个话题, 另一件事, 新任務,
]
filler: [
  a, about, afternoon, all, an, and, any, are, as, at, awesome, be, but, by, bye, can, cool, day, do, does,
  evening, fine, for, from, good, great, has, have, hello, hey, hi, how, i, if, in, into, is, its, job, just, let,
  looks, lot, make, me, morning, much, my, need, new, nice, "no", not, now, of, ok, okay, "on", or, our, perfect, so,
  some, sounds, sure, tell, thank, thanks, the, then, there, this, to, today, up, us, use, very, want, was, we, well,
  what, when, where, which, who, why, will, with, works, would, "yes", you, your,
  你好, 您好, 早上好, 晚上好, 谢谢, 謝謝, 多谢, 辛苦了, 好的, 不错, 再见, 一下, 一个, 这个, 那个, 现在, 然后, 的, 了, 把, 我, 你, 吗, 呢, 吧,
]
