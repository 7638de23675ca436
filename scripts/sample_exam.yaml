# The content of data/sample_exam/, read by make_sample_exam.py.
# [IMAGE_n] is the nth entry of `figures`. A figure's `kind` names the function that draws it,
# and its other keys, `caption` aside, are that function's arguments.

hard_list: [czsx_2_0, gzhx_1_0, shxc_1_0, shxc_1_1]

topics:
  三角形的内角和:
    content: "三角形三个内角的和等于180°。例如，等边三角形的每个内角都是60°。\n[IMAGE_1]"
    figures:
      - kind: triangle
        angles: [60, 60]
        labels: [60°, 60°, 60°]
        caption: A triangle ABC whose three angles are each marked 60°.
  力的单位:
    content: 在国际单位制中，力的单位是牛顿，简称牛，符号是N。

problems:
  czsx_1:
    education: 初中
    subject: 数学
    knowledge: [三角形的内角和]
    difficulty: 1
    stem: "如图，三角形ABC的两个内角已经标出。\n[IMAGE_1]"
    figures:
      - kind: triangle
        angles: [50, 60]
        labels: [50°, 60°, "?"]
        caption: A triangle ABC with angle A marked 50°, angle B marked 60° and a question mark at angle C.
    questions:
      - type: 填空
        text: 角C等于[MASK]度。
        answer: "70"
        analysis: 三角形的内角和是180°，所以角C等于180°-50°-60°=70°。
      - type: 解答
        text: 它是锐角三角形、直角三角形还是钝角三角形？请说明理由。[MASK]
        answer: 它是锐角三角形，因为三个内角分别是50°、60°和70°，都小于90°。
        analysis: 先由内角和求出角C等于70°，再把最大的角与90°比较。

  czsx_2:
    education: 初中
    subject: 数学
    knowledge: [长方形的面积]
    difficulty: 2
    figures:
      - kind: rectangle
        name: 甲
        width: 6
        height: 4
        caption: A rectangle named 甲, 6 cm wide and 4 cm high.
      - kind: rectangle
        name: 乙
        width: 5
        height: 3
        caption: A rectangle named 乙, 5 cm wide and 3 cm high.
    questions:
      - type: 填空
        text: "长方形甲的面积是[MASK]平方厘米，长方形乙的面积是[MASK]平方厘米。\n[IMAGE_1]\n[IMAGE_2]"
        answer: "24\n15"
        analysis: 长方形的面积等于长乘宽。甲是6×4=24平方厘米，乙是5×3=15平方厘米。

  czwl_1:
    education: 初中
    subject: 物理
    knowledge: [力的单位]
    difficulty: 1
    questions:
      - type: 单选
        text: "在国际单位制中，力的单位是[MASK]\nA. 千克\nB. 焦耳\nC. 牛顿\nD. 瓦特"
        answer: C
        analysis: 牛顿是力的单位。千克、焦耳和瓦特分别是质量、能量和功率的单位。

  czhx_1:
    education: 初中
    subject: 化学
    knowledge: [空气的成分]
    difficulty: 1
    questions:
      - type: 填空
        text: 空气中体积分数最大的气体是[MASK]。
        answer: 氮气或N2
        analysis: 按体积计算，氮气约占空气的78%，氧气约占21%。

  gzsw_1:
    education: 高中
    subject: 生物
    knowledge: [核酸的组成]
    difficulty: 2
    questions:
      - type: 多选
        text: "组成DNA的碱基包括[MASK]\nA. 腺嘌呤\nB. 尿嘧啶\nC. 胸腺嘧啶\nD. 鸟嘌呤"
        answer: ACD
        analysis: DNA的四种碱基是腺嘌呤、鸟嘌呤、胞嘧啶和胸腺嘧啶。尿嘧啶是RNA的碱基。

  gzhx_1:
    education: 高中
    subject: 化学
    knowledge: [溶液的酸碱性]
    difficulty: 2
    figures:
      - kind: table
        rows: [[溶液, pH], [甲, 2], [乙, 7], [丙, 5], [丁, 12]]
        caption: A table of the pH of four solutions, where 甲 is 2, 乙 is 7, 丙 is 5 and 丁 is 12.
    questions:
      - type: 多选
        text: "下表是25℃时四种溶液的pH，其中呈酸性的有[MASK]\n[IMAGE_1]\nA. 甲\nB. 乙\nC. 丙\nD. 丁"
        answer: AC
        analysis: 25℃时pH小于7的溶液呈酸性。甲的pH是2，丙的pH是5。

  gzwl_1:
    education: 高中
    subject: 物理
    knowledge: [牛顿第二定律]
    difficulty: 2
    figures:
      - kind: block
        name: 甲
        mass: 2
        force: 6
        caption: A 2 kg block named 甲 on level ground, pulled to the right by a force of 6 N.
      - kind: block
        name: 乙
        mass: 4
        force: 8
        caption: A 4 kg block named 乙 on level ground, pulled to the right by a force of 8 N.
    questions:
      - type: 解答
        text: "甲、乙两个物块在光滑水平面上受到如图所示的拉力。哪个的加速度更大？请说明理由。[MASK]\n[IMAGE_1]\n[IMAGE_2]"
        answer: 甲的加速度更大。加速度等于合力除以质量，甲是3米每二次方秒，乙是2米每二次方秒。
        analysis: 水平面光滑，合力等于拉力。由a=F/m，甲是6÷2=3，乙是8÷4=2，单位都是米每二次方秒。

  dxsx_1:
    education: 大学
    subject: 数学
    knowledge: [导数]
    difficulty: 1
    questions:
      - type: 单选
        text: "函数 $f(x)=x^2$ 在 $x=3$ 处的导数是[MASK]\nA. 6\nB. 9\nC. 3\nD. 2"
        answer: A
        analysis: 因为 $f'(x)=2x$，所以 $f'(3)=6$。

  dxjsj_1:
    education: 大学
    subject: 计算机
    knowledge: [栈和队列]
    difficulty: 1
    questions:
      - type: 解答
        text: 简述栈和队列在元素进出顺序上的区别。[MASK]
        answer: 栈是后进先出，队列是先进先出。
        analysis: 栈在同一端插入和删除元素；队列在队尾插入，在队头删除。

  dxjsj_2:
    education: 大学
    subject: 计算机
    knowledge: []
    difficulty: 1
    questions:
      - type: 其他
        text: 用Python编写函数add，返回两个数的和。[MASK]
        answer: "def add(a, b):\n    return a + b"
        analysis: 用def定义有两个参数的函数，再用return返回它们的和。

  shjk_1:
    education: 社会
    subject: 驾考
    knowledge: [禁令标志]
    difficulty: 1
    figures:
      - kind: sign
        text: "60"
        caption: A round white road sign with a red border and the number 60 in black.
    questions:
      - type: 单选
        text: "看到图中的标志后，下列哪个车速属于超速？[MASK]\n[IMAGE_1]\nA. 每小时30公里\nB. 每小时40公里\nC. 每小时50公里\nD. 每小时70公里"
        answer: D
        analysis: 这是限制速度标志，车速不得超过每小时60公里。

  shxc_1:
    education: 社会
    subject: 行测
    knowledge: [统计图]
    difficulty: 2
    stem: "下面两幅图是甲、乙两家商店一月至四月的电脑销量。\n[IMAGE_1]\n[IMAGE_2]"
    figures:
      - kind: bar_chart
        title: 甲店销量（台）
        bars: {一月: 20, 二月: 40, 三月: 30, 四月: 50}
        caption: A bar chart of shop 甲's sales, 20 in January, 40 in February, 30 in March and 50 in April.
      - kind: bar_chart
        title: 乙店销量（台）
        bars: {一月: 30, 二月: 20, 三月: 40, 四月: 30}
        caption: A bar chart of shop 乙's sales, 30 in January, 20 in February, 40 in March and 30 in April.
    questions:
      - type: 单选
        text: "两家商店一月份一共卖出多少台电脑？[MASK]\nA. 40\nB. 50\nC. 60\nD. 70"
        answer: B
        analysis: 一月份甲店卖出20台，乙店卖出30台，一共50台。
      - type: 多选
        text: "甲店销量高于乙店的月份有[MASK]\nA. 一月\nB. 二月\nC. 三月\nD. 四月"
        answer: BD
        analysis: 二月是40台对20台，四月是50台对30台，甲店较高。一月和三月都是乙店较高。
